import * as RadixTabs from "@radix-ui/react-tabs";
import { Check, Copy } from "lucide-react";
import { type KeyboardEvent, type ReactNode, Suspense, useId, useRef, useState } from "react";
import { IconButton } from "./Button";
import { isComposing } from "./keys";
import { Loading } from "./Notice";
import { toastError } from "./toast";
import { useShortcut } from "./useShortcut";
import "./layout.css";

/** A screen's header, above children that fill the rest. */
export function Screen(props: {
  title: string;
  subtitle?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}) {
  return (
    <div className="fill">
      <header className="screen-header row">
        <div className="grow">
          <h1 className="truncate">{props.title}</h1>
          {props.subtitle && <div className="row muted small">{props.subtitle}</div>}
        </div>
        {props.actions}
      </header>
      {props.children}
    </div>
  );
}

/** Ctrl/Cmd-F goes to its search box, and the down arrow from there to the list below. */
export function Toolbar({ children }: { children: ReactNode }) {
  const bar = useRef<HTMLDivElement>(null);
  const search = () => bar.current?.querySelector<HTMLInputElement>(".search-box input");
  useShortcut("f", () => search()?.select());
  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "ArrowDown" || event.target !== search() || isComposing(event.nativeEvent)) return;
    event.preventDefault();
    bar.current?.parentElement?.querySelector<HTMLElement>(".scroll[tabindex]")?.focus();
  }
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only hears the keys of the search box inside
    <div ref={bar} className="toolbar row" onKeyDown={onKeyDown}>
      {children}
    </div>
  );
}

interface SectionProps {
  title: string;
  /** Follows the title, as a count or a badge does. */
  aside?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

function TitleRow({ aside, actions, children }: Omit<SectionProps, "title">) {
  return (
    <div className="row">
      {children}
      {aside}
      <span className="grow" />
      {actions}
    </div>
  );
}

/** A titled box on a screen. */
export function Panel({ title, children, ...row }: SectionProps) {
  const id = useId();
  return (
    <section className="panel stack" aria-labelledby={id}>
      <TitleRow {...row}>
        <h2 id={id}>{title}</h2>
      </TitleRow>
      {children}
    </section>
  );
}

/** A titled part of a pane, a panel or a dialog. */
export function Section({ title, children, ...row }: SectionProps) {
  return (
    <section className="section stack">
      <TitleRow {...row}>
        <h3>{title}</h3>
      </TitleRow>
      {children}
    </section>
  );
}

export interface Tab {
  id: string;
  title: string;
  badge?: ReactNode;
  content: ReactNode;
}

export function Tabs(props: { label: string; tabs: Tab[]; value?: string; onChange: (id: string) => void }) {
  const shown = props.tabs.find((tab) => tab.id === props.value) ?? props.tabs[0];
  return (
    <RadixTabs.Root className="fill" value={shown?.id} onValueChange={props.onChange}>
      <RadixTabs.List className="tabs" aria-label={props.label}>
        {props.tabs.map((tab) => (
          <RadixTabs.Trigger key={tab.id} value={tab.id} className="row">
            {tab.title}
            {tab.badge}
          </RadixTabs.Trigger>
        ))}
      </RadixTabs.List>
      {shown && (
        <RadixTabs.Content key={shown.id} value={shown.id} className="fill" tabIndex={-1}>
          <Suspense fallback={<Loading />}>{shown.content}</Suspense>
        </RadixTabs.Content>
      )}
    </RadixTabs.Root>
  );
}

/** A scrolling area that the keyboard can reach, even with no control inside. */
export function Scroller({
  label,
  className = "",
  children,
}: {
  label: string;
  className?: string;
  children: ReactNode;
}) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: WebKit scrolls by keyboard only what has the focus
    <section className={`scroll ${className}`} aria-label={label} tabIndex={0}>
      {children}
    </section>
  );
}

export function CopyButton({ text }: { text: string }) {
  const [copied, setCopied] = useState<string>();
  return (
    <IconButton
      label={copied === text ? "Copied" : "Copy"}
      icon={copied === text ? Check : Copy}
      onClick={() => navigator.clipboard.writeText(text).then(() => setCopied(text), toastError)}
      onBlur={() => setCopied(undefined)}
    />
  );
}

/** Text exactly as it is, with a button that copies it. */
export function CodeBlock({ text }: { text: string }) {
  return (
    <div className="code-block">
      <pre className="prose grow">{text}</pre>
      <CopyButton text={text} />
    </div>
  );
}
