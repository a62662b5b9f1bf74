import { save } from "@tauri-apps/plugin-dialog";
import { BookOpen, Download, Plus, SearchX, Sparkles, Upload } from "lucide-react";
import { useMemo, useState } from "react";
import { type GlossaryScope, type TermRow, useAction, useOperation } from "@/api";
import { useIsAdministrator } from "@/app/parts";
import { navigate, useRoute } from "@/app/route";
import {
  Badge,
  Button,
  Checkbox,
  counted,
  createFilter,
  Empty,
  Loaded,
  Menu,
  Screen,
  SearchBox,
  Segmented,
  showDialog,
  Toolbar,
  toast,
} from "@/kit";
import { drafts } from "./drafts";
import { needsAttention, openTerm, scopes } from "./entry";
import { FindDialog } from "./FindDialog";
import { ImportDialog } from "./ImportDialog";
import { Marks } from "./Marks";
import { MatchBox } from "./MatchBox";
import { PickList } from "./PickList";
import { TermEditor } from "./TermEditor";

const formats = { csv: "CSV", xlsx: "Excel", yaml: "Apache Ossie" };
const searched = (row: TermRow) =>
  [
    row.term,
    row.definition,
    row.formula,
    row.owner,
    ...row.synonyms,
    ...row.links.map((link) => link.table),
  ].join(" ");

/** The route's item is `scope`, `scope/id`, `scope/new` or `attention`. */
export default function GlossaryScreen() {
  const route = useRoute();
  const [first, named] = route.item?.split("/") ?? [];
  const scope: GlossaryScope = first === "personal" ? "personal" : "organization";
  const administrator = useIsAdministrator();
  const editable = administrator || scope === "personal";
  const [typed, setTyped] = useState("");
  const [attentionOnly, setAttentionOnly] = useState(first === "attention");
  const query = useOperation("glossary", { scope });
  const unsaved = drafts[scope].useValue();
  const isThere = (id: string) => id === "new" || query.data?.some((row) => String(row.id) === id);
  // Someone who comes back to the screen finds the edit that they left.
  const id = named ?? (route.item ? undefined : Object.keys(unsaved).find(isThere));
  const filter = useMemo(() => createFilter(query.data ?? [], searched), [query.data]);
  const shown = filter(typed).filter((row) => !attentionOnly || needsAttention(row));
  const chosen = id === "new" ? undefined : (query.data?.find((row) => String(row.id) === id) ?? shown[0]);
  const [followed, setFollowed] = useState(route);
  // A term that is opened from elsewhere, as by quick open, must show in the list.
  if (followed !== route && query.data) {
    setFollowed(route);
    if (chosen && !shown.includes(chosen)) {
      setTyped("");
      setAttentionOnly(false);
    }
  }
  const exporting = useAction("export_glossary", {
    onDone: (count) => toast(`Exported ${counted(count, "term")}.`),
  });
  async function exportAs(extension: string, name: string) {
    const path = await save({
      defaultPath: `glossary.${extension}`,
      filters: [{ name, extensions: [extension] }],
    });
    // The system's picker asks before it gives the name of a file that exists.
    if (path) exporting.mutate({ scope, path, replace: "anything" });
  }
  const actions = (
    <>
      {administrator && (
        <Button icon={Sparkles} onClick={() => showDialog((close) => <FindDialog onClose={close} />)}>
          Find terms with AI
        </Button>
      )}
      {editable && (
        <Button
          icon={Upload}
          onClick={() => showDialog((close) => <ImportDialog scope={scope} onClose={close} />)}
        >
          Import
        </Button>
      )}
      <Menu
        label="Export"
        trigger={<Button icon={Download}>Export</Button>}
        items={Object.entries(formats).map(([extension, label]) => ({
          label,
          run: () => exportAs(extension, label),
        }))}
      />
      {editable && (
        <Button
          variant="primary"
          icon={Plus}
          onClick={() => navigate({ screen: "glossary", item: `${scope}/new` })}
        >
          New term
        </Button>
      )}
    </>
  );
  return (
    <Screen title="Glossary" subtitle={query.data && counted(query.data.length, "term")} actions={actions}>
      <Toolbar>
        <Segmented
          label="Glossary"
          value={scope}
          choices={scopes}
          onChange={(item) => navigate({ screen: "glossary", item })}
        />
        <SearchBox label="Filter terms" value={typed} onChange={setTyped} />
        <Checkbox label="Only those needing attention" value={attentionOnly} onChange={setAttentionOnly} />
      </Toolbar>
      <div className="fill">
        <Loaded query={query}>
          {(rows) =>
            rows.length === 0 && id !== "new" ? (
              <Empty icon={BookOpen} title="No terms yet">
                {editable
                  ? "Add a term, or import a glossary that you already have."
                  : "Your administrator publishes them."}
              </Empty>
            ) : (
              <div className="term-panes">
                {shown.length > 0 ? (
                  <PickList
                    label="Terms"
                    items={shown}
                    chosen={chosen}
                    onChoose={openTerm}
                    marks={(row) =>
                      unsaved[row.id] ? <Badge tone="accent">unsaved</Badge> : <Marks brief row={row} />
                    }
                  />
                ) : (
                  <Empty icon={SearchX} title={rows.length > 0 ? "No term matches" : "No terms yet"} />
                )}
                {(chosen || id === "new") && (
                  <TermEditor key={`${scope}/${chosen?.id}`} scope={scope} row={chosen} />
                )}
              </div>
            )
          }
        </Loaded>
      </div>
      <MatchBox />
    </Screen>
  );
}
