import { CircleAlert, CircleCheck, Info, Loader, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Tone } from "./Badge";
import { Button } from "./Button";
import "./Notice.css";

export interface Failure {
  message: string;
  remedy?: string | null;
}

const icons = { neutral: Info, accent: Info, good: CircleCheck, warning: TriangleAlert, danger: CircleAlert };

interface MessageProps {
  title?: ReactNode;
  icon?: LucideIcon;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Notice({ tone = "neutral", title, icon, actions, children }: MessageProps & { tone?: Tone }) {
  const Icon = icon ?? icons[tone];
  return (
    <div className="notice" data-tone={tone} role={tone === "danger" ? "alert" : "status"}>
      <Icon />
      <div className="grow">
        {title && <strong>{title} </strong>}
        {children}
      </div>
      {actions}
    </div>
  );
}

/** The core puts commands between backticks. */
export function Remedy({ text }: { text: Failure["remedy"] }) {
  return text?.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}

export function ErrorNotice({ error, actions }: { error: Failure | null | undefined; actions?: ReactNode }) {
  if (!error) return null;
  return (
    <Notice tone="danger" title={error.message} actions={actions}>
      <Remedy text={error.remedy} />
    </Notice>
  );
}

/** Fills the place of a list that has nothing to show, and says what to do next. */
export function Empty({ icon: Icon = Info, title, actions, children }: MessageProps) {
  return (
    <div className="empty">
      <Icon />
      <strong>{title}</strong>
      {children && <p className="muted">{children}</p>}
      {actions && <div className="row">{actions}</div>}
    </div>
  );
}

export function Loading({ children = "Loading…" }: { children?: ReactNode }) {
  return (
    <div className="loading row muted" role="status">
      <Loader className="spin" />
      {children}
    </div>
  );
}

/** Renders a query's data, or its loading or error state. */
export function Loaded<Data>(props: {
  query: { data: Data | undefined; error: Failure | null; refetch: () => unknown };
  children: (data: Data) => ReactNode;
}) {
  const { data, error, refetch } = props.query;
  if (error) {
    return (
      <Empty
        icon={CircleAlert}
        title={error.message}
        actions={<Button onClick={() => refetch()}>Try again</Button>}
      >
        <Remedy text={error.remedy} />
      </Empty>
    );
  }
  return data === undefined ? <Loading /> : props.children(data);
}
