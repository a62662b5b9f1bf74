import {
  ArrowRightLeft,
  BellOff,
  CircleAlert,
  EyeOff,
  KeyRound,
  ListChecks,
  Pin,
  TriangleAlert,
  Unplug,
  Users,
} from "lucide-react";
import type { Concern, ConcernKind } from "@/api";
import type { Route } from "@/app/route";
import { dataSignal, type Look, tableStates } from "@/kit";

interface Kind extends Look {
  /** What its count counts. */
  noun: string;
  /** Where it is put right. */
  route: (concern: Concern) => Route;
  /** The button's words for an administrator. A follower, who can only look, gets "View". */
  action: string;
  /** It is a follower's to put right too. */
  isOwn?: true;
  /** It is work to do, and no sign of a fault. */
  isChore?: true;
}

const database = ({ connection, table }: Concern): Route => ({
  connection: connection ?? undefined,
  table: table ?? undefined,
});

const ofTables = { noun: "table", route: database };
const ofConnection = { noun: "connection", route: database, tone: "warning", isOwn: true } as const;

const ofTerms = {
  noun: "term",
  route: ({ id }: Concern) => ({
    screen: "glossary",
    item: id === null ? "attention" : `organization/${id}`,
  }),
};

const ofQuestions = {
  noun: "question",
  route: (concern: Concern) => ({ ...database(concern), tab: "questions", item: concern.id?.toString() }),
};

const screen = (screen: string, item?: string) => () => ({ screen, item });

const waiting = (noun: string, list: string): Kind => ({
  label: "To review",
  icon: ListChecks,
  tone: "accent",
  noun,
  route: screen("review", list),
  action: "Start review",
  isOwn: true,
  isChore: true,
});

const broken = { icon: CircleAlert, tone: "danger" } as const;
const doubted = { icon: TriangleAlert, tone: "warning" } as const;

export const kinds: Record<ConcernKind, Kind> = {
  possible_rename: {
    label: "Renamed?",
    icon: ArrowRightLeft,
    tone: "warning",
    ...ofTables,
    action: "Answer",
  },
  broken_term: { label: "Broken term", ...broken, ...ofTerms, action: "Fix term" },
  broken_question: { label: "Broken question", ...broken, ...ofQuestions, action: "Fix question" },
  moved_pin: { label: "Result moved", icon: Pin, tone: "danger", ...ofQuestions, action: "Compare" },
  unfit_term: { label: "Term does not fit", ...doubted, ...ofTerms, action: "Fix term" },
  doubted_term: { label: "Needs review", ...doubted, ...ofTerms, action: "Review term" },
  signal: { ...dataSignal, ...ofTables, action: "See signal" },
  unverified: { label: "Not verified", icon: Unplug, ...ofConnection, action: "Open connection" },
  unverified_source: {
    label: "Not verified",
    icon: Unplug,
    tone: "warning",
    noun: "connection",
    route: database,
    action: "View",
  },
  moved_source: { label: "Address changed", icon: KeyRound, ...ofConnection, action: "Open connection" },
  stale_copy: {
    label: "Copy not synced",
    icon: Users,
    tone: "warning",
    noun: "copy",
    route: screen("team"),
    action: "See copy",
    isOwn: true,
  },
  changed: { ...tableStates.schema_changed, ...ofTables, action: "See change" },
  failed: { ...tableStates.failed, label: "Analysis failed", ...ofTables, action: "See why" },
  doubted_question: { label: "Needs review", ...doubted, ...ofQuestions, action: "See question" },
  unchecked_formula: {
    label: "Formula not checked",
    icon: EyeOff,
    tone: "warning",
    ...ofTables,
    action: "Go to analyze",
  },
  unread: { label: "Values not checked", icon: EyeOff, tone: "warning", ...ofTables, action: "See why" },
  failed_publication: {
    label: "Not published",
    icon: Users,
    tone: "warning",
    noun: "publication",
    route: screen("team"),
    action: "See publication",
  },
  failed_alert: {
    label: "Alert not sent",
    icon: BellOff,
    tone: "warning",
    noun: "alert",
    route: screen("settings"),
    action: "See alert",
  },
  not_analyzed: { ...tableStates.not_analyzed, ...ofTables, action: "Go to analyze", isChore: true },
  unavailable: { ...tableStates.unavailable, ...ofTables, action: "Go to clean up", isChore: true },
  waiting_terms: waiting("proposed term", "organization"),
  waiting_questions: waiting("offered question", "questions"),
  waiting_personal_terms: waiting("personal term", "personal"),
};
