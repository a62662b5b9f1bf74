import { ArrowRightLeft } from "lucide-react";
import { type RenameOffer, useAction, useOperation } from "@/api";
import type { DatabaseProps } from "@/app/feature";
import { Button, counted, Dialog, Notice, qualified, showDialog, toast } from "@/kit";

/** One offer is answered in place. Several would crowd out the table list, so they wait in a dialog. */
export function RenameOffers({ connection: { name } }: DatabaseProps) {
  const offers = useOperation("rename_offers", { connection: name }).data ?? [];
  if (offers.length <= 1) return <Offers connection={name} offers={offers} />;
  const show = () => showDialog((close) => <AllOffers connection={name} onClose={close} />);
  return (
    <Notice
      tone="accent"
      icon={ArrowRightLeft}
      title={`${counted(offers.length, "possible rename")}.`}
      actions={<Button onClick={show}>Review renames…</Button>}
    >
      Personal flags apply to the new names meanwhile. The rest waits for your answer.
    </Notice>
  );
}

function AllOffers({ connection, onClose }: { connection: string; onClose: () => void }) {
  const offers = useOperation("rename_offers", { connection }).data ?? [];
  return (
    <Dialog title="Possible renames" width={720} onClose={onClose}>
      <Offers connection={connection} offers={offers} />
      {offers.length === 0 && <p className="muted">All are answered.</p>}
    </Dialog>
  );
}

function Offers({ connection, offers }: { connection: string; offers: RenameOffer[] }) {
  return offers.map((offer) => (
    <Offer key={JSON.stringify([offer.from, offer.to])} connection={connection} offer={offer} />
  ));
}

function Offer({ connection, offer }: { connection: string; offer: RenameOffer }) {
  const names = { connection, from: qualified(offer.from), to: qualified(offer.to) };
  const accept = useAction("accept_rename", { onDone: () => toast(`Copied to ${names.to}.`) });
  const decline = useAction("decline_rename");
  const counts = [
    [offer.flags, "flag"],
    [offer.descriptions, "description"],
    [offer.notes, "note"],
    [offer.joins, "join"],
    [offer.deprecations, "deprecation"],
    [offer.terms.length, "glossary link"],
  ] as const;
  const copied = counts.filter(([count]) => count > 0).map(([count, noun]) => counted(count, noun));
  const actions = (
    <>
      <Button busy={decline.isPending} onClick={() => decline.mutate(names)}>
        Not a rename
      </Button>
      <Button variant="primary" busy={accept.isPending} onClick={() => accept.mutate(names)}>
        Copy over
      </Button>
    </>
  );
  return (
    <Notice
      tone="accent"
      icon={ArrowRightLeft}
      title={`Was ${names.from} renamed to ${names.to}?`}
      actions={actions}
    >
      If so, its {copied.join(", ")} can follow it.
      {offer.flagged.length > 0 && ` Treated as personal until you answer: ${offer.flagged.join(", ")}.`}
    </Notice>
  );
}
