import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import icon from "../../../icons/icon.svg";
import { Slot, useParts } from "./parts";
import "./FirstRun.css";

export function FirstRun() {
  return (
    <div className="first-run stack">
      <img src={icon} alt="" width={64} height={64} />
      <h1>Welcome to Tablekeep</h1>
      <p className="muted">
        Tablekeep keeps a card for each table true to your database, so that a model writes SQL from what is
        there today. It only ever reads.
      </p>
      <Slot parts={useParts("starters")} props={{}} />
    </div>
  );
}

export function Starter(props: { icon: LucideIcon; title: string; action: ReactNode; children: ReactNode }) {
  return (
    <div className="starter row">
      <props.icon />
      <div className="grow">
        <h2>{props.title}</h2>
        <p className="muted">{props.children}</p>
      </div>
      {props.action}
    </div>
  );
}
