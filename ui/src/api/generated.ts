// Generated from the Rust operations. To update it: UPDATE_GENERATED=1 cargo test -p tablekeep-core

/**
 * Where a database is and whom to log in as.
 */
export type Address = { engine: Engine, 
/**
 * A host name, or the absolute path of a Unix socket (its folder, for PostgreSQL). Empty for SQLite.
 */
host: string, port: number, 
/**
 * The database's name, or the absolute path of a SQLite file.
 */
database: string, user: string, tls: Tls, ssh: SshTunnel | null, parameters: Parameters, };

export type AlertFormat = "slack" | "teams" | "json";

/**
 * Holds nothing of the URL, which is a secret.
 */
export type AlertRow = { name: string, format: AlertFormat, 
/**
 * The environment variable that holds the URL. Otherwise the keyring does.
 */
variable: string | null, 
/**
 * How many pieces of news it has yet to be told.
 */
waiting: number, sent_at: string | null, 
/**
 * Why the last attempt failed.
 */
failure: AppError | null, };

export type Allowance = { connection: Pattern, tables: Pattern, };

export type AnalysisProgress = { 
/**
 * The request whose turn it is, on whichever connection.
 */
current: RunDetail | null, 
/**
 * The requests behind it, in order.
 */
waiting: Array<Run>, 
/**
 * This connection's latest ended request, while none of its own is running.
 */
last: RunDetail | null, };

export type AnalysisRequest = { connection: string, tables: Selection, 
/**
 * Analyze from scratch: ask about every column, even where only some changed.
 */
fresh: boolean, 
/**
 * Leave the model out, though one is configured.
 */
without_model: boolean, };

/**
 * Never holds a secret or a value from a source's rows, because errors are stored and logged.
 */
export type AppError = { code: ErrorCode, message: string, remedy: string | null, };

export type ApplyRequest = { folder: string, dry_run: boolean, 
/**
 * Deletes what the files lack.
 */
prune: boolean, 
/**
 * The files win over every edit made in the workspace.
 */
overwrite: boolean, 
/**
 * The digest of the plan that a person saw. Any other plan is refused.
 */
seen: string | null, };

export type AuditAction = "add" | "edit" | "delete" | "flag" | "declare" | "reject" | "withdraw" | "accept" | "deprecate" | "keep" | "approve";

export type AuditRow = { id: number, at: string, actor: string, action: AuditAction, 
/**
 * The term, the column as `connection/table.column`, the join as `connection/table.column = table.column`, or
 * the table as `connection/table → replacement`.
 */
subject: string, 
/**
 * How it came about when not by a direct edit, as in "import of terms.csv".
 */
via: string | null, before: GlossaryEntry | null, after: GlossaryEntry | null, flags: FlagChange | null, };

/**
 * It holds names and codes, and no other text from the database.
 */
export type BriefCause = { 
/**
 * That of a change or a signal, `table_added`, `table_unavailable` or `pin_moved`.
 */
kind: string, column: string | null, codes: Array<string>, };

export type BulkApproval = { approved: Array<number>, 
/**
 * These stay on the list.
 */
refused: Array<[number, AppError]>, };

export type Candidate = { id: number, scope: GlossaryScope, at: string, sources: Array<CandidateSource>, missing_columns: Array<string>, 
/**
 * The tables that lack them, where other linked tables have them.
 */
missing_only_from: Array<UsableLink>, 
/**
 * What keeps it from being approved as it is.
 */
clash: CandidateClash | null, term: string, definition: string, formula: string | null, 
/**
 * Other correct names. They match questions and are never corrected.
 */
synonyms: Array<string>, 
/**
 * Speech-recognition mistakes. They match transcripts only.
 */
misheard: Array<string>, links: Array<GlossaryLink>, 
/**
 * The person or team to tell when something breaks it.
 */
owner: string | null, };

export type CandidateClash = { spelling: string, term: string, definition: string, };

export type CandidateSource = { kind: CandidateSourceKind, 
/**
 * A path, `connection/table`, or the sender. Empty for a conversation.
 */
name: string, passage: string | null, };

export type CandidateSourceKind = "document" | "card" | "import" | "conversation" | "suggestion";

export type Card = { kind: TableKind, id: number | null, comment: string | null, 
/**
 * What a model made of the table.
 */
meaning: string | null, search_words: Array<string>, rows: RowCount | null, 
/**
 * How many rows the ranges, shares and frequent values come from.
 */
sampled_rows: number, 
/**
 * Why no rows were read, as a sentence.
 */
structure_only: string | null, row_security: boolean, primary_key: Array<string>, unique_keys: Array<Array<string>>, 
/**
 * Input to link inference. They can name tables that the reader may not see, so readers get joins.
 */
foreign_keys: Array<ForeignKey>, code_table: CodeTable | null, columns: Array<CardColumn>, 
/**
 * Each of its values was kept for a reason. A card from a workspace or publication of format 1 lacks this.
 */
screened: boolean, 
/**
 * Readers get these as [`StatedFacts`](crate::StatedFacts).
 */
row_facts?: RowFacts, };

export type CardColumn = { name: string, data_type: string, family: TypeFamily, id: number | null, not_null: boolean, comment: string | null, 
/**
 * What a model made of the column.
 */
meaning: string | null, 
/**
 * From 0 to 1.
 */
null_share: number | null, 
/**
 * The form of its values, holding none of them, as in "date as YYYYMMDD" or "email address".
 */
shape: string | null, 
/**
 * When set, `values` is empty, but for the keys of JSON.
 */
withheld: Withheld | null, 
/**
 * Nothing says that its values are personal, or that they are harmless. It keeps only those that many share,
 * and results show them all.
 */
doubtful: boolean, values: ColumnValues, };

/**
 * Holds only what the reader may get: withdrawn values are gone, joins lead to tables that they can use, and
 * codes carry their labels.
 */
export type CardView = { engine: Engine, name: TableName, card: Card, facts: StatedFacts, 
/**
 * An administrator's description outranks a model's meaning.
 */
edits: Edits, changes: Array<Change>, 
/**
 * A view has those of the tables that it reads.
 */
signals: Array<Signal>, analyzed_at: string, checked_at: string | null, coverage: Coverage, joins: Array<Join>, referenced_by: Array<Join>, notes: Array<Note>, 
/**
 * The glossary terms that link here.
 */
terms: Array<string>, };

/**
 * From a join's table to its target.
 */
export type Cardinality = "one_to_one" | "many_to_one" | "one_to_many" | "many_to_many";

export type Change = { "kind": "column_added", column: string, data_type: string, } | { "kind": "column_removed", column: string, data_type: string, } | { "kind": "column_renamed", column: string, from: string, } | { "kind": "type_changed", column: string, from: string, to: string, } | { "kind": "values_added" } & ValueChange | { "kind": "values_removed" } & ValueChange | { "kind": "label_changed" } & LabelChange | { "kind": "view_redefined", 
/**
 * Lines that start with "- ", "+ " or two spaces. Only the workspace's owner gets it, since a view's SQL
 * can hold values and name any table.
 */
diff?: string, } | { "kind": "key_changed", primary: boolean, from: Array<string>, to: Array<string>, } | { "kind": "comment_changed", column: string | null, from: string, to: string | null, };

export type ChangedLiteral = { from: string, to: string, };

/**
 * Whether a password login must prove that nobody stands between the two ends of its TLS session.
 */
export type ChannelBinding = "disable" | "prefer" | "require";

export type CheckOutcome = { verified: boolean, 
/**
 * Why the list could not be verified.
 */
reason: string | null, 
/**
 * The reason is about some catalogs only, and the rest were checked.
 */
partly_verified: boolean, verified_at: string | null, 
/**
 * The tables whose state or change summary this check altered.
 */
found: Array<Finding>, 
/**
 * Those that have a new signal.
 */
signalled: Array<TableName>, 
/**
 * What this check was the first to find, as alerts tell it.
 */
news: Array<RankedChange>, 
/**
 * Those whose values could not be read, and so may have changed too.
 */
unread: Array<TableName>, 
/**
 * Those of which only a part was read.
 */
partly_read: Array<TableName>, };

export type Code = { value: string, 
/**
 * In the key of a grouped code table, the group that this code belongs to.
 */
group?: string, 
/**
 * Stored only in a code table's own key. Other columns get theirs from it when the card is read.
 */
label?: string, 
/**
 * Rows in the whole table, where it was scanned.
 */
count?: number, 
/**
 * It was seen in rows, and the latest check found it in none. That marks no table.
 */
absent?: boolean, };

export type CodeOrigin = "declared" | "code_table_key" | "observed";

export type CodeSet = { origin: CodeOrigin, 
/**
 * False when the table was over the scan budget, so that other values may exist.
 */
complete: boolean, values: Array<Code>, };

/**
 * The columns that make a table a list of codes and their labels.
 */
export type CodeTable = { group: string | null, code: string, label: string, };

/**
 * Parses from `FIELD=HEADER`. An empty header leaves the field out.
 */
export type ColumnChoice = { field: ImportField, header: string, };

/**
 * An unset flag leaves the decision to analysis.
 */
export type ColumnEdit = { description: string | null, personal: boolean | null, code: boolean | null, 
/**
 * False where analysis wrongly took it to mark deleted rows, versions or a snapshot.
 */
marks_rows?: boolean, };

export type ColumnValues = { 
/**
 * Lowest and highest.
 */
range: [string, string] | null, 
/**
 * Each with its count in the sample.
 */
frequent: Array<[string, number]>, 
/**
 * This column's cell in each sample row.
 */
samples: Array<string | null>, codes: CodeSet | null, json?: JsonKeys, };

/**
 * One line of the overview.
 */
export type Concern = { kind: ConcernKind, connection: string | null, 
/**
 * Absent where the line only counts.
 */
name: string | null, 
/**
 * How many tables, terms or questions it stands for.
 */
count: number, 
/**
 * It counts those of its kind that have no line of their own.
 */
is_rest: boolean, detail: string | null, 
/**
 * The term or the question.
 */
id: number | null, 
/**
 * Set where it is about one table.
 */
table: TableName | null, };

/**
 * In order of urgency.
 */
export type ConcernKind = "possible_rename" | "broken_term" | "broken_question" | "moved_pin" | "unfit_term" | "doubted_term" | "signal" | "unverified" | "unverified_source" | "moved_source" | "stale_copy" | "changed" | "failed" | "doubted_question" | "unchecked_formula" | "unread" | "failed_publication" | "failed_alert" | "not_analyzed" | "unavailable" | "waiting_terms" | "waiting_questions" | "waiting_personal_terms";

export type ConnectionForm = { address: Address, options: ConnectionOptions, password: SecretInput, ssh_secret: SecretInput, };

export type ConnectionOptions = { interval_seconds: number, 
/**
 * Empty means every table.
 */
include: Array<Pattern>, exclude: Array<Pattern>, 
/**
 * Unset means the server's own.
 */
time_zone: string | null, connect_timeout_seconds: number, statement_timeout_seconds: number, 
/**
 * The most that one process opens at once. Further statements queue.
 */
max_connections: number, 
/**
 * The most rows of one table that may be scanned.
 */
scan_budget: number, 
/**
 * Where scans are billed: the most bytes that one statement may scan.
 */
scan_bytes: number, 
/**
 * Where scans are billed: how long background checks leave a table's rows alone.
 */
values_interval_seconds: number, 
/**
 * Functions that a model's SQL may call besides the built-in harmless ones.
 */
allowed_functions: Array<string>, 
/**
 * Whether an MCP host gets people's names, unless its role says otherwise.
 */
show_names: boolean, };

export type ConnectionRow = { 
/**
 * Never holds a password.
 */
url: string, counts: TableCounts, id: number, name: string, enabled: boolean, server: ServerInfo | null, 
/**
 * When the list was last compared.
 */
verified_at: string | null, 
/**
 * Why the latest comparison did not happen.
 */
unverified: AppError | null, 
/**
 * When a check last went through.
 */
checked_at: string | null, 
/**
 * When a check last ended, either way.
 */
attempted_at: string | null, 
/**
 * Set in a follower's copy, whose `settings` hold the analyst's own login.
 */
published: PublishedSource | null, address: Address, options: ConnectionOptions, password: SecretPlace, 
/**
 * The SSH password, or the key's passphrase.
 */
ssh_secret: SecretPlace, };

export type ConnectionTest = { server: ServerInfo, 
/**
 * How many the account can read and the patterns include.
 */
tables: number, };

export type Conversation = { turns: Array<Turn>, id: number, connection: string, role: string | null, 
/**
 * The start of its first question.
 */
title: string, last_asked_at: string, };

export type ConversationRow = { id: number, connection: string, role: string | null, 
/**
 * The start of its first question.
 */
title: string, last_asked_at: string, };

export type CopyStatus = { from: string, in_database: boolean, role: string, published_at: string | null, 
/**
 * When the copy was last known to be the newest at its place.
 */
synced_at: string | null, problem: AppError | null, };

/**
 * How much of a table the latest look at its values took in. Only `Whole` is ever shown as up to date.
 */
export type Coverage = "whole" | "partial" | "unread";

export type DatabaseLocation = { "kind": "file" } | { "kind": "server", usual_port: number, };

export type DayUsage = { day: string, calls: number, };

export type DefinitionKind = "term" | "question";

export type Diagnosis = { subject: string, health: Health, message: string, remedy: string | null, };

export type DifferingRows = { columns: Array<string>, 
/**
 * The first few.
 */
rows: (string | number | boolean | null)[][], count: number, };

export type EditOutcome = { 
/**
 * The flags ask for values that only another analysis can read.
 */
needs_analysis: boolean, };

export type Edits = { description: string | null, columns: { [key in string]: ColumnEdit }, 
/**
 * Only a table that nobody has ruled on is suggested for deprecation.
 */
deprecated?: boolean, 
/**
 * Set only while it is deprecated.
 */
use_instead?: TableName, };

export type Engine = "postgres" | "mysql" | "sqlite" | "duckdb" | "trino";

/**
 * What a connection to an engine is made of, and so what its form shows.
 */
export type EngineForm = { engine: Engine, 
/**
 * Names every product that the engine stands for.
 */
title: string, location: DatabaseLocation, sections: Array<FormSection>, };

/**
 * What went wrong, in a form that scripts and the window can branch on.
 */
export type ErrorCode = "invalid_input" | "not_found" | "ambiguous" | "column_needed" | "conflict" | "occupied" | "too_large" | "unreachable" | "partly_listed" | "authentication" | "tls" | "permission_denied" | "timeout" | "query" | "refused" | "cancelled" | "keyring" | "workspace" | "file" | "no_model" | "model_account" | "model_request" | "model_reply" | "internal";

export type Estimate = { tables: Array<TableName>, 
/**
 * The model's name, if one would be used.
 */
model: string | null, tokens: Usage, };

export type EvaluatedQuestion = { id: number, question: string, verdict: Grade, 
/**
 * Why it did not pass.
 */
reason: string | null, evidence: EvaluationEvidence | null, };

export type Evaluation = { 
/**
 * The score in a sentence.
 */
summary: string, questions: Array<EvaluatedQuestion>, 
/**
 * With the last whole run of each model, its own first.
 */
comparisons: Array<RunComparison>, id: number, model: string, started_at: string, status: EvaluationStatus, 
/**
 * What stopped it.
 */
error: AppError | null, total: number, 
/**
 * How many have had their turn.
 */
done: number, passed: number, failed: number, not_judged: number, 
/**
 * The percentage of those judged that passed, rounded down to a tenth.
 */
score: number | null, 
/**
 * How many the model replied to.
 */
asked: number, input_tokens: number, output_tokens: number, };

export type EvaluationEstimate = { 
/**
 * How many would be put to the model.
 */
questions: number, 
/**
 * How many more are broken or need review, and would not be judged.
 */
in_doubt: number, model: string, tokens: Usage, 
/**
 * Whether the tokens follow from an earlier run with this model.
 */
measured: boolean, };

export type EvaluationEvidence = { approved_sql: string, 
/**
 * The query that the model's answer was drawn from, or its last if none ran.
 */
model_sql: string | null, 
/**
 * The start of what the model wrote.
 */
answer: string, 
/**
 * Approved rows that the model's result lacks.
 */
missing: DifferingRows, 
/**
 * Rows of the model's result that are not approved.
 */
unexpected: DifferingRows, };

export type EvaluationReportRequest = { connection: string, 
/**
 * Unset means the latest.
 */
run: number | null, 
/**
 * Its ending chooses the format.
 */
to: string, replace: Replace, };

export type EvaluationRequest = { connection: string, 
/**
 * Another model of the configured server, for this run only.
 */
model: string | null, };

export type EvaluationRun = { id: number, model: string, started_at: string, status: EvaluationStatus, 
/**
 * What stopped it.
 */
error: AppError | null, total: number, 
/**
 * How many have had their turn.
 */
done: number, passed: number, failed: number, not_judged: number, 
/**
 * The percentage of those judged that passed, rounded down to a tenth.
 */
score: number | null, 
/**
 * How many the model replied to.
 */
asked: number, input_tokens: number, output_tokens: number, };

export type EvaluationStatus = "running" | "cancelling" | "finished" | "cancelled" | "stopped";

/**
 * Paths are from the folder.
 */
export type Exported = { written: Array<string>, removed: Array<string>, 
/**
 * How many files said the same already.
 */
unchanged: number, 
/**
 * How many questions were left out for quoting a personal value.
 */
private: number, };

export type FilterKind = "soft_delete" | "in_use" | "current_version";

export type FindProgress = { 
/**
 * Documents and cards.
 */
total: number, done: number, added: number, 
/**
 * Waiting already, defined already, or rejected before.
 */
repeated: number, 
/**
 * Invalid, or with a quote that is not in the source.
 */
discarded: number, failures: Array<string>, cancelled: boolean, };

export type FindRequest = { folders: Array<string>, 
/**
 * Their usable cards are read.
 */
connections: Array<string>, encoding: string | null, };

export type Finding = { state: TableState, catalog?: string, schema: string | null, table: string, };

/**
 * Scripts rely on these names. docs/review.md explains each.
 */
export type FindingKind = "fan_out" | "duplicate_rows" | "wrong_join" | "join_matches_little" | "join_without_condition" | "left_join_undone" | "left_join_unused" | "not_equal_on_many_side" | "zeros_dropped" | "roles_mixed" | "deleted_rows_included" | "old_versions_included" | "snapshot_summed" | "no_such_value" | "loose_pattern" | "empty_result" | "contradiction" | "and_or_slip" | "not_in_over_nulls" | "nulls_dropped" | "no_such_json_key" | "compared_as_text" | "last_day_lost" | "integer_division" | "time_as_number" | "nulls_first" | "period_past_data" | "bare_column" | "shared_name" | "equal_amounts_merged" | "wrong_count" | "subquery_with_several_rows" | "outer_column_in_subquery" | "extreme_of_other_rows" | "tie_cut" | "definition_not_followed" | "definition_unclear" | "table_changed" | "signal" | "deprecated_table" | "server_warning" | "values_cut" | "values_masked" | "not_reviewed";

export type FindingUsage = { kind: FindingKind, queries: number, };

export type FlagChange = { before: Flags, after: Flags, };

export type Flags = { personal: boolean | null, code: boolean | null, marks_rows?: boolean, };

/**
 * Whether a query counts by a term's definition.
 */
export type Followed = { term: string, 
/**
 * Unset when it cannot be told.
 */
followed: boolean | null, };

export type ForeignKey = { columns: Array<string>, target: TableName, target_columns: Array<string>, };

export type FormSection = "time_zone" | "tls" | "ssh" | "failover" | "session" | "catalogs" | "billing";

export type FormulaTrial = { connection: string, sql: string, total: SqlResult, 
/**
 * Absent where its tables have no date.
 */
by_month: SqlResult | null, };

export type GlossaryEntry = { term: string, definition: string, formula: string | null, 
/**
 * Other correct names. They match questions and are never corrected.
 */
synonyms: Array<string>, 
/**
 * Speech-recognition mistakes. They match transcripts only.
 */
misheard: Array<string>, links: Array<GlossaryLink>, 
/**
 * The person or team to tell when something breaks it.
 */
owner: string | null, };

/**
 * By name, so that it outlives its table and its connection. Written as `connection/table`.
 */
export type GlossaryLink = { connection: string, 
/**
 * `table` or `schema.table`.
 */
table: string, };

export type GlossaryMatch = { 
/**
 * In order of first mention.
 */
entries: Array<LoadedTerm>, 
/**
 * How many more matched than the cap allows.
 */
dropped: number, 
/**
 * Terms whose words all occur in the question, in another order. They do not load.
 */
near: Array<string>, 
/**
 * The text that goes directly before the question. Empty when nothing loaded.
 */
block: string, };

export type GlossaryScope = "organization" | "personal";

export type Grade = "passed" | "failed" | "not_judged";

export type Health = "ok" | "note" | "problem";

export type HistoryRow = { id: number, at: string, state: TableState, change_summary: string | null, changes: Array<Change>, 
/**
 * Why it failed, or that the table came back or was cleaned up.
 */
note: string | null, 
/**
 * As in [`TableRow`], by today's glossary.
 */
affected_terms: Array<string>, catalog?: string, schema: string | null, table: string, };

export type Host = { host: string, port: number, };

export type Impact = { kind: DefinitionKind, name: string, owner: string | null, 
/**
 * It can no longer give its number. Otherwise it runs, and may be wrong.
 */
broken: boolean, 
/**
 * A sentence that holds names, and no value but a moved pin's figures, which alerts never get.
 */
reason: string, };

export type ImportField = "term" | "definition" | "formula" | "synonyms" | "misheard" | "links" | "owner" | "status";

export type ImportFormat = "csv" | "tsv" | "xlsx" | "openmetadata" | "datahub" | "ossie" | "dbt";

export type ImportOptions = { 
/**
 * A label such as `cp949`. Without one, text is UTF-8, or UTF-16 with a byte-order mark.
 */
encoding: string | null, 
/**
 * Fields that are not named here are recognised by their headers.
 */
columns: Array<ColumnChoice>, };

export type ImportOutcome = "approved" | "updated" | "candidate" | "unchanged" | "rejected" | "problem";

export type ImportReport = { format: ImportFormat, headers: Array<string>, mapping: Array<ColumnChoice>, rows: Array<ImportedRow>, retired: number, 
/**
 * How many tables got a description.
 */
cards_filled: number, 
/**
 * Several rows name tables and none is found, as in another database's dictionary. It is said once.
 */
no_table_found: boolean, };

export type ImportRequest = { path: string, scope: GlossaryScope, options: ImportOptions, 
/**
 * Where to look for tables that the file names without a connection. Otherwise, in all.
 */
connection: string | null, approve: boolean, 
/**
 * A row that differs from its term's entry corrects that entry.
 */
update: boolean, 
/**
 * Gives dbt's descriptions to the tables and columns that no administrator has described.
 */
fill_cards: boolean, dry_run: boolean, };

export type ImportedRow = { number: number, outcome: ImportOutcome, problem: AppError | null, 
/**
 * The fields in which it differs from the entry of its term.
 */
differs: Array<ImportField>, 
/**
 * Tables that the row names, and that are in no connection or in several.
 */
unlinked: Array<string>, 
/**
 * Tables that it names with their connection, which does not list them. They are linked all the same.
 */
unlisted: Array<string>, term: string, definition: string, formula: string | null, 
/**
 * Other correct names. They match questions and are never corrected.
 */
synonyms: Array<string>, 
/**
 * Speech-recognition mistakes. They match transcripts only.
 */
misheard: Array<string>, links: Array<GlossaryLink>, 
/**
 * The person or team to tell when something breaks it.
 */
owner: string | null, };

/**
 * The only time that a token is known.
 */
export type IssuedToken = { token: string, 
/**
 * Whose account their queries go through, as a sentence.
 */
login_notice: string, name: string, role: string, issued_at: string, expires_at: string | null, expired: boolean, lifetime_seconds: number | null, };

/**
 * A way to join one table to another.
 */
export type Join = { table: TableName, columns: Array<string>, target: TableName, target_columns: Array<string>, 
/**
 * By a foreign key or an administrator, and not inferred from names and values.
 */
declared: boolean, by_administrator: boolean, 
/**
 * Set when the target is a code table that labels the last of `columns`.
 */
labels: Labels | null, 
/**
 * Absent when neither keys nor rows tell.
 */
cardinality: Cardinality | null, 
/**
 * Absent when the rows were not compared.
 */
unmatched: Unmatched | null, 
/**
 * For each pair of columns, the one that the engine needs cast to text. Empty if there is none.
 */
casts: Array<JoinSide | null>, };

/**
 * One side of a join: chosen in the window, or typed as `table.column` or `table.column,column`.
 */
export type JoinEnd = { table: TableName, columns: Array<string>, } | string;

export type JoinOrigin = "foreign_key" | "administrator" | "inferred";

/**
 * What a join compares, without what is known of it.
 */
export type JoinPath = { table: TableName, columns: Array<string>, target: TableName, target_columns: Array<string>, };

export type JoinRow = { table_id: number, target_id: number, origin: JoinOrigin, join: Join, };

export type JoinSide = "table" | "target";

export type JsonKey = { 
/**
 * As in `items[].sku`. `*` stands for keys that are data.
 */
path: string, types: Array<string>, };

/**
 * The fields that a JSON column's documents share.
 */
export type JsonKeys = { keys: Array<JsonKey>, 
/**
 * Some were too rare, too deep or too far into a document to be listed.
 */
partial: boolean, };

export type KeyEvidence = "declared" | "all_rows" | "sample";

export type LabelChange = { 
/**
 * The code table's key.
 */
column: string, label_column: string, labels: Array<Relabeled>, };

export type Labels = { 
/**
 * The code table's label column.
 */
column: string, 
/**
 * In a grouped code table, the group column and the group that holds these codes.
 */
group: [string, string] | null, };

export type LikelyCopy = { use_instead: TableName, 
/**
 * What shows that it is no longer written to, as a sentence.
 */
reason: string, catalog?: string, schema: string | null, table: string, };

export type LinkState = { connection: string, 
/**
 * False while the table is unavailable, cleaned up or left out, or its connection is off or gone.
 */
active: boolean, 
/**
 * Its table was renamed, and the entry is linked to the new name too, so nothing is missed.
 */
superseded?: boolean, catalog?: string, schema: string | null, table: string, };

export type LiveColumn = { name: string, data_type: string, };

export type LoadedTerm = { term: string, scope: GlossaryScope, definition: string, formula: string | null, owner: string | null, missing_columns: Array<string>, 
/**
 * The tables that lack them, where other linked tables have them.
 */
missing_only_from: Array<UsableLink>, 
/**
 * Whether a linked table inside the asker's role is inactive.
 */
table_unavailable: boolean, 
/**
 * What is wrong with its formula besides missing columns.
 */
problems: Array<string>, 
/**
 * Only those that the asker can use.
 */
links: Array<UsableLink>, };

export type MatchKind = "adapted" | "verified";

export type MatchPreview = { segments: Array<QuestionSegment>, loaded: GlossaryMatch, };

export type McpConfiguration = { 
/**
 * The host's file that the text belongs in.
 */
file: string, text: string, 
/**
 * What is left for the person to do.
 */
note: string | null, };

export type McpHost = "claude-desktop" | "claude-code" | "cursor" | "vs-code" | "codex";

export type Minutes = { 
/**
 * Markdown.
 */
minutes: string, hints: Array<MinutesHint>, };

export type MinutesContext = { 
/**
 * The instructions and every term. It does not depend on the transcript.
 */
system: string, 
/**
 * The misheard forms found, in order of first mention.
 */
hints: Array<MinutesHint>, };

export type MinutesHint = { 
/**
 * The misheard form as it is registered.
 */
heard: string, term: string, };

export type ModelPreset = { provider: Provider, label: string, 
/**
 * Unset where each account has an address of its own.
 */
base_url: string | null, 
/**
 * Whether people run it themselves, at an address of their choice.
 */
self_hosted: boolean, 
/**
 * How many tables it usually takes at once.
 */
parallel: number, 
/**
 * What to know when choosing a model.
 */
hint: string, };

export type ModelSettings = { provider: Provider, name: string, 
/**
 * Unset means the provider's usual address.
 */
base_url: string | null, key: SecretPlace, 
/**
 * How many tables are in progress at once.
 */
parallel: number, 
/**
 * The language in which descriptions are written.
 */
language: string, 
/**
 * The longest wait for a whole reply, or for the next piece of a streamed one.
 */
timeout_seconds: number, };

export type ModelTrial = { 
/**
 * Why Ask will not work, if it will not.
 */
ask: AppError | null, 
/**
 * Why analysis will not work, if it will not.
 */
analysis: AppError | null, input: number, output: number, };

/**
 * A fact that someone mentioned about a table. Nobody has approved it.
 */
export type Note = { id: string, text: string, author: string, at: string, };

/**
 * The rarer parts of a URL. All but the hosts are PostgreSQL's.
 */
export type Parameters = { 
/**
 * Tried in order when the first host is down or of the wrong kind.
 */
other_hosts: Array<Host>, server_kind: ServerKind, 
/**
 * The server's command-line options for the session, as in `-c search_path=sales`.
 */
options: string, 
/**
 * Empty means "tablekeep".
 */
application_name: string, };

/**
 * The password stays out of the reply: the form sends the URL back as an `in_url` secret.
 */
export type ParsedUrl = { address: Address, has_password: boolean, 
/**
 * Whether the URL that was typed before had the same one.
 */
has_same_password: boolean, connect_timeout_seconds: number | null, };

/**
 * A name in which `*` matches any run of characters. Letter case matters, since `PERSONS` and `persons` can
 * be two tables with different readers.
 */
export type Pattern = string;

export type PersonRow = { name: string, role: string, issued_at: string, expires_at: string | null, expired: boolean, lifetime_seconds: number | null, };

export type PersonUsage = { person: string, 
/**
 * The next three together.
 */
calls: number, server: number, mcp: number, ask: number, 
/**
 * The days with calls, oldest first.
 */
days: Array<DayUsage>, };

export type PersonalColumn = { table_id: number, column: string, 
/**
 * Absent for a column that was flagged before any analysis read it.
 */
data_type: string | null, verdict: Verdict, 
/**
 * What it seems to hold, as in "email address" or "like AAA999999".
 */
shape: string | null, 
/**
 * The verdict is an administrator's.
 */
decided: boolean, catalog?: string, schema: string | null, table: string, };

export type PersonalFlag = { table: TableRef, column: string, 
/**
 * Unset leaves the decision to analysis.
 */
personal: boolean | null, };

export type PinRow = { columns: Array<string>, rows: (string | number | boolean | null)[][], pinned_at: string, 
/**
 * The latest result, while it is another.
 */
moved_to: (string | number | boolean | null)[][] | null, };

export type Plan = { 
/**
 * Those that need a person's eye come first.
 */
steps: Array<PlanStep>, 
/**
 * How many decisions are the same on both sides.
 */
unchanged: number, warnings: Array<string>, 
/**
 * False after a dry run, and while any step is a conflict.
 */
applied: boolean, 
/**
 * Differs when the steps do.
 */
digest: string, };

export type PlanAction = "add" | "update" | "delete";

/**
 * A field that differs. Each item of a list is a line.
 */
export type PlanField = { name: string, before: string | null, after: string | null, };

export type PlanOutcome = "conflict" | "overwrite" | "keep" | "apply" | "leave";

export type PlanStep = { 
/**
 * What would make the workspace agree with the files.
 */
action: PlanAction, outcome: PlanOutcome, 
/**
 * As in "term" or "personal flag".
 */
kind: string, subject: string, 
/**
 * As `file:line`.
 */
place: string | null, fields: Array<PlanField>, 
/**
 * How it lets more be seen than before.
 */
caution: string | null, };

/**
 * One request, as it will be sent.
 */
export type PromptPreview = { system: string, user: string, schema: unknown, };

export type Provider = "openai" | "anthropic" | "gemini" | "azure" | "deepseek" | "openrouter" | "ollama" | "llama.cpp" | "vllm";

export type PublicationRow = { id: number, role: string, to: string, in_database: boolean, tables: number, published_at: string, problem: AppError | null, 
/**
 * After a restore, until it is published by hand.
 */
paused: boolean, };

export type Published = { role: string, to: string, tables: number, 
/**
 * How much was sent or written this time.
 */
bytes: number, };

/**
 * Where a publication says that a source is. Nothing is sent there until the analyst has agreed to it.
 */
export type PublishedSource = { address: Address, 
/**
 * What the publication said when the analyst entered their login.
 */
confirmed: Address | null, };

/**
 * What is wrong, with figures, and what to write instead.
 */
export type QueryFinding = { kind: FindingKind, severity: Severity, message: string, };

export type QueryRun = { sql: string, result: SqlResult | null, error: AppError | null, verified: VerifiedMatch | null, };

export type Question = { connection: string, role: string | null, 
/**
 * The conversation that it follows up. Without one it starts a new one.
 */
conversation: number | null, text: string, };

/**
 * What a person decides about a question.
 */
export type QuestionDraft = { question: string, sql: string, 
/**
 * Its result is kept, and checks compare with it.
 */
pinned: boolean, };

export type QuestionImport = { connection: string, path: string, 
/**
 * A label such as `cp949`.
 */
encoding: string | null, 
/**
 * A question that is there with other SQL takes the file's.
 */
update: boolean, dry_run: boolean, };

export type QuestionOutcome = "added" | "updated" | "unchanged" | "elsewhere" | "problem";

export type QuestionRow = { id: number, connection: string, state: QuestionState, 
/**
 * Why it is not verified.
 */
reason: string | null, 
/**
 * Absent while it waits for its first approval.
 */
approved_by: string | null, approved_at: string | null, offered_by: string | null, tables: Array<TableName>, 
/**
 * Why no model gets it, though it is verified.
 */
withheld: string | null, pin: PinRow | null, question: string, sql: string, 
/**
 * Its result is kept, and checks compare with it.
 */
pinned: boolean, };

/**
 * A piece of a question, for highlighting. The pieces join up to the whole question.
 */
export type QuestionSegment = { text: string, term: string | null, scope: GlossaryScope | null, };

export type QuestionState = "verified" | "needs_review" | "broken";

/**
 * What happened alike to one table or several.
 */
export type RankedChange = { tables: Array<TableName>, summary: string, causes: Array<BriefCause>, impacts: Array<Impact>, };

export type ReadQuestion = { number: number, question: string, outcome: QuestionOutcome, problem: AppError | null, warnings: Array<string>, };

/**
 * A table's size and freshness at one check or analysis.
 */
export type Reading = { at: string, rows: number, estimated: boolean, 
/**
 * The newest date in its rows, where its card may keep dates.
 */
newest: string | null, };

export type RecentNote = { connection: string, table_id: number, catalog?: string, schema: string | null, table: string, id: string, text: string, author: string, at: string, };

/**
 * Why a query did not run.
 */
export type Refusal = "personal_column" | "row_security" | "guard" | "unknown_name" | "invalid_sql" | "not_granted" | "too_large" | "timeout" | "database_error" | "no_connection";

export type RefusalUsage = { reason: Refusal, label: string, queries: number, };

export type Relabeled = { value: string, group?: string, from: string, to: string | null, };

/**
 * A table that looks like one whose name is gone, and what accepting it would copy.
 */
export type RenameOffer = { from: TableName, to: TableName, 
/**
 * The columns that are flagged as personal until someone answers.
 */
flagged: Array<string>, flags: number, descriptions: number, notes: number, 
/**
 * Declared and rejected ones.
 */
joins: number, 
/**
 * Its own, and those in its favour.
 */
deprecations: number, 
/**
 * The terms that link to the old name.
 */
terms: Array<string>, };

export type Replace = "nothing" | "earlier_export" | "anything";

export type ReportRequest = { connection: string, 
/**
 * Its ending chooses the format.
 */
to: string, 
/**
 * Both days count, in this machine's time zone.
 */
since: string | null, until: string | null, replace: Replace, };

/**
 * A named set of tables. To a role, a table outside it does not exist.
 */
export type Role = { name: string, allow: Array<Allowance>, 
/**
 * Whether a publication for this role carries sample rows.
 */
sample_rows: boolean, 
/**
 * Whether an MCP host gets people's names. Unset leaves that to each connection.
 */
show_names: boolean | null, };

/**
 * The account through which one role queries one connection. It is never exported or published.
 */
export type RoleLogin = { role: string, connection: string, user: string, password: SecretPlace, };

/**
 * A table that a role's patterns match.
 */
export type RoleTable = { connection: string, state: TableState, 
/**
 * Whether the role gets it just now.
 */
usable: boolean, catalog?: string, schema: string | null, table: string, };

export type RowCount = { count: number, estimated: boolean, };

/**
 * What analysis found in the rows, beyond what the catalog declares.
 */
export type RowFacts = { 
/**
 * Only where none is declared.
 */
key: RowKey | null, filters: Array<RowFilter>, snapshot: Snapshot | null, };

/**
 * A column that tells the rows that count from those that are only kept.
 */
export type RowFilter = { kind: FilterKind, column: string, 
/**
 * A row counts if it has one of these values, or else a null where `null` is set.
 */
values: Array<string>, null: boolean, 
/**
 * Rows that do not count were seen.
 */
excludes_rows: boolean, 
/**
 * The columns that name what a row is a version of.
 */
versions_of: Array<string>, 
/**
 * Other columns by which a query can choose such rows, as `deleted_at` beside `is_deleted`.
 */
related: Array<string>, };

/**
 * The columns of which no two rows have the same values.
 */
export type RowKey = { columns: Array<string>, evidence: KeyEvidence, };

export type Run = { id: number, connection: string, status: RunStatus, model: string | null, requested_at: string, started_at: string | null, finished_at: string | null, total: number, done: number, failed: number, input_tokens: number, output_tokens: number, error: AppError | null, };

export type RunComparison = { with: EvaluationRun, 
/**
 * How many questions both runs judged, by the same approved query.
 */
in_common: number, 
/**
 * The questions that pass now and failed then.
 */
better: Array<string>, worse: Array<string>, };

export type RunDetail = { tables: Array<RunTable>, 
/**
 * At the pace so far.
 */
seconds_left: number | null, id: number, connection: string, status: RunStatus, model: string | null, requested_at: string, started_at: string | null, finished_at: string | null, total: number, done: number, failed: number, input_tokens: number, output_tokens: number, error: AppError | null, };

export type RunStatus = "waiting" | "running" | "cancelling" | "finished" | "cancelled" | "stopped" | "interrupted";

export type RunTable = { status: RunTableStatus, failure: string | null, catalog?: string, schema: string | null, table: string, };

export type RunTableStatus = "waiting" | "running" | "done" | "failed" | "skipped";

/**
 * A plausible query with a wrong number, and the same figure through `TERM`.
 */
export type SampleMistake = { term: string, formula: string, question: string, wrong: SampleQuery, right: SampleQuery, };

export type SampleQuery = { sql: string, result: SqlResult, };

export type SampleShop = { connection: string, released: boolean, release_analyzed: boolean, };

export type SavedQuestion = { 
/**
 * The review's, which do not keep a question from being saved.
 */
warnings: Array<string>, id: number, connection: string, state: QuestionState, 
/**
 * Why it is not verified.
 */
reason: string | null, 
/**
 * Absent while it waits for its first approval.
 */
approved_by: string | null, approved_at: string | null, offered_by: string | null, tables: Array<TableName>, 
/**
 * Why no model gets it, though it is verified.
 */
withheld: string | null, pin: PinRow | null, question: string, sql: string, 
/**
 * Its result is kept, and checks compare with it.
 */
pinned: boolean, };

export type ScanEstimate = { 
/**
 * Of the tables within the budget, by their statistics. An analysis goes over each a few times.
 */
rows: number, bytes: number, 
/**
 * How many tables are over the budget, so that a part is read or nothing.
 */
over_budget: number, 
/**
 * How many have no statistics, and are not in the figures.
 */
unknown: number, };

/**
 * A secret on its way in. It cannot be serialized, so it cannot find its way out again.
 */
export type SecretInput = { "kind": "keep" } | { "kind": "none" } | { "kind": "value", value: string, } | { "kind": "in_url", url: string, } | { "kind": "environment", variable: string, };

/**
 * Where a secret is kept. The secret itself is never part of any stored type.
 */
export type SecretPlace = { "kind": "none" } | { "kind": "keyring", entry: string, } | { "kind": "environment", variable: string, };

export type Selection = "all" | "needing_action" | { "chosen": Array<TableRef> };

export type ServerInfo = { 
/**
 * As in "PostgreSQL 15.4" or "MariaDB 10.11.6".
 */
version: string, 
/**
 * The zone in which queries run.
 */
time_zone: string, };

/**
 * libpq's `target_session_attrs`.
 */
export type ServerKind = "any" | "primary" | "standby" | "prefer-standby" | "read-write" | "read-only";

export type Severity = "warning" | "note";

/**
 * A sign that a table's rows have gone wrong. It lasts until they are mended or an administrator accepts it.
 */
export type Signal = { kind: SignalKind, 
/**
 * By its present name. Absent when the whole table is affected.
 */
column: string | null, 
/**
 * A sentence that does not name the table. It can hold row counts and dates.
 */
message: string, since: string, };

export type SignalKind = "rows_lost" | "load_stopped" | "column_emptied" | "column_filled" | "rows_duplicated" | "scale_changed";

/**
 * The same things are listed again for each date.
 */
export type Snapshot = { date: string, 
/**
 * Empty where each date has one row.
 */
of: Array<string>, 
/**
 * These add up within one date only.
 */
balances: Array<string>, };

export type SqlResult = { columns: Array<string>, rows: (string | number | boolean | null)[][], truncated: boolean, 
/**
 * The message of each finding that is a warning.
 */
warnings: Array<string>, findings: Array<QueryFinding>, 
/**
 * The terms in play.
 */
definitions: Array<Followed>, 
/**
 * For each column, whether its type is a number.
 */
numeric: Array<boolean>, 
/**
 * For each column, whether a model gets a mask in place of its values.
 */
personal: Array<boolean>, 
/**
 * Whether `rows` holds that mask.
 */
masked: boolean, 
/**
 * How to get the names that are masked.
 */
names_hint?: string, };

export type SshAuth = { "kind": "agent" } | { "kind": "key", file: string, } | { "kind": "password" };

export type SshTunnel = { host: string, port: number, user: string, auth: SshAuth, 
/**
 * Unset means `~/.ssh/known_hosts`.
 */
known_hosts: string | null, };

export type StaleCard = { change_summary: string, catalog?: string, schema: string | null, table: string, };

/**
 * What a reader is told of a table's rows, under the columns' present names.
 */
export type StatedFacts = { row_key: RowKey | null, filters: Array<StatedFilter>, snapshot: Snapshot | null, view_sql: string | null, };

export type StatedFilter = { kind: FilterKind, column: string, 
/**
 * The condition that keeps the rows that count.
 */
sql: string, versions_of: Array<string>, };

export type Summary = { 
/**
 * Empty until it is first built, and after a table that it drew on was erased.
 */
text: string, stale: boolean, built_at: string | null, 
/**
 * It drew on a table that is not usable now, or whose values the role may not get, so models do not get it.
 */
withheld: boolean, 
/**
 * What a rebuild just cost.
 */
tokens: Usage | null, };

export type Synced = { role: string, tables: number, 
/**
 * Of the items that were fetched this time.
 */
bytes: number, };

/**
 * Of the tables that the connection's patterns include.
 */
export type TableCounts = { total: number, schema_changed: number, not_analyzed: number, failed: number, unavailable: number, 
/**
 * The first three together, or zero while the connection is off.
 */
needing_action: number, };

export type TableDetail = { row: TableRow, edits: Edits, 
/**
 * Absent until the table is analyzed.
 */
view: CardView | null, 
/**
 * Exactly what a model gets. Absent while the table is not usable.
 */
text: string | null, 
/**
 * Its size and freshness over time, oldest first.
 */
readings: Array<Reading>, };

export type TableKind = "table" | "partitioned" | "view" | "materialized_view" | "foreign";

/**
 * A table as the engine spells it, with only the parts that tell it from the connection's other tables.
 */
export type TableName = { catalog?: string, schema: string | null, table: string, };

/**
 * A table by its id, or as a person typed it.
 */
export type TableRef = number | string;

export type TableRow = { id: number, kind: TableKind, column_count: number, 
/**
 * False when the connection's patterns leave it out: it keeps its card, and is not usable.
 */
included: boolean, 
/**
 * Why the last analysis failed.
 */
failure: string | null, 
/**
 * Why the last check could not read its values.
 */
values_not_checked: string | null, 
/**
 * The organization's terms that its changes and signals break or affect, the broken ones first.
 */
affected_terms: Array<string>, 
/**
 * Those with their reasons, and any that an earlier change still breaks.
 */
impacts: Array<Impact>, 
/**
 * How often its card was read or its rows queried lately. Only a list has it, for tables that want attention.
 */
uses: number | null, state: TableState, analyzed_at: string | null, change_summary: string | null, changes: Array<Change>, 
/**
 * Signs that its rows have gone wrong. An analysis does not mend them.
 */
signals: Array<Signal>, 
/**
 * How far the state can be trusted. Absent with no card.
 */
coverage: Coverage | null, deprecated: boolean, use_instead: TableName | null, catalog?: string, schema: string | null, table: string, };

export type TableState = "not_analyzed" | "queued" | "analyzing" | "analyzed" | "schema_changed" | "failed" | "unavailable";

export type TableUsage = { connection: string, 
/**
 * As of now, like `change_summary`.
 */
state: TableState, change_summary: string | null, cards_read: number, queries: number, 
/**
 * How many of those came while the table differed from its card.
 */
stale_uses: number, catalog?: string, schema: string | null, table: string, };

/**
 * Counts of the organization's terms that link to one connection.
 */
export type TermAttention = { total: number, link_unavailable: number, column_missing: number, 
/**
 * Those with another problem, or in doubt after a change.
 */
to_review: number, };

export type TermRow = { id: number, scope: GlossaryScope, term: string, definition: string, formula: string | null, synonyms: Array<string>, misheard: Array<string>, links: Array<LinkState>, owner: string | null, missing_columns: Array<string>, 
/**
 * The tables that lack them, where other linked tables have them.
 */
missing_only_from: Array<UsableLink>, 
/**
 * All that is wrong with its formula, each as a sentence.
 */
problems: Array<string>, 
/**
 * How changes may have outdated its formula, until that is edited or confirmed.
 */
doubts: Array<string>, 
/**
 * Its formula is prose, so nothing of it is checked.
 */
unchecked: boolean, 
/**
 * For a personal entry, the organization's term that questions load in its place.
 */
overridden_by: string | null, };

export type TermUsage = { term: string, 
/**
 * How often a question loaded it. The others count the queries that were held to it.
 */
loaded: number, followed: number, not_followed: number, unclear: number, };

export type Tls = { 
/**
 * Unset means `verify-full`, or `prefer` for a local host.
 */
mode: TlsMode | null, ca_file: string | null, client_cert: string | null, client_key: string | null, 
/**
 * PostgreSQL only. Unset means `disable`.
 */
channel_binding: ChannelBinding | null, };

/**
 * libpq's modes, on every engine.
 */
export type TlsMode = "disable" | "allow" | "prefer" | "require" | "verify-ca" | "verify-full";

export type TriedLogin = { 
/**
 * Where the login's grants differ from what the role is meant to get.
 */
warnings: Array<string>, role: string, connection: string, user: string, password: SecretPlace, };

export type Turn = { id: number, conversation: number, question: string, asked_at: string, status: TurnStatus, 
/**
 * In Markdown.
 */
answer: string, error: AppError | null, definitions: Array<LoadedTerm>, 
/**
 * How many more matched than may load.
 */
dropped: number, block: string, queries: Array<QueryRun>, 
/**
 * Set where every query that ran is a verified question's, or adapted from one.
 */
verified: MatchKind | null, stale: Array<StaleCard>, 
/**
 * With no model, the tables that a search found.
 */
tables: Array<TableName>, 
/**
 * Terms that went to the personal review list.
 */
proposed: Array<string>, 
/**
 * Tables that got a note.
 */
noted: Array<TableName>, tokens: Usage, 
/**
 * The name behind each stand-in in the queries' SQL. It is filled only for showing, and is never stored.
 */
stand_ins: { [key in string]: string }, 
/**
 * The answer had a name that is no longer held.
 */
names_lost: boolean, };

export type TurnProgress = { answer: string, activity: string, };

export type TurnStatus = "running" | "answered" | "stopped" | "failed" | "no_model" | "erased" | "hidden";

/**
 * An engine's type, reduced to what analysis treats alike. A domain has the family of its base type.
 */
export type TypeFamily = "integer" | "number" | "boolean" | "text" | "enum" | "date" | "timestamp" | "time" | "uuid" | "json" | "array" | "binary" | "other";

/**
 * The rows of a join's table whose values are not in its target. Rows with a null are in neither count.
 */
export type Unmatched = { rows: number, of: number, 
/**
 * The counts are of a part of the table.
 */
sampled: boolean, };

export type UsableLink = { connection: string, catalog?: string, schema: string | null, table: string, };

/**
 * Tokens, as the server counted them or as estimated where it did not.
 */
export type Usage = { input: number, output: number, };

/**
 * Each list but `days` has its highest count first.
 */
export type UsageReport = { calls: number, 
/**
 * Every day of the period, oldest first.
 */
days: Array<DayUsage>, people: Array<PersonUsage>, tables: Array<TableUsage>, 
/**
 * Those of `tables` that were used while their cards were out of date.
 */
stale_cards: Array<TableUsage>, terms: Array<TermUsage>, findings: Array<FindingUsage>, refusals: Array<RefusalUsage>, };

export type ValueChange = { column: string, values: Array<string>, 
/**
 * In a grouped code table, the group of these codes.
 */
group?: string, 
/**
 * There were too many to read, and `values` holds some of them.
 */
cut?: boolean, 
/**
 * Only in the history: they joined the card, and marked nothing.
 */
joined?: boolean, };

export type Verdict = "personal" | "doubtful" | "not_personal";

/**
 * The verified question whose SQL a query is, or is but for its literals.
 */
export type VerifiedMatch = { kind: MatchKind, question: string, approved_by: string, approved_at: string, 
/**
 * Those that differ.
 */
literals: Array<ChangedLiteral>, };

/**
 * Why a column is described by shape only.
 */
export type Withheld = "personal" | "free_text" | "json" | "binary" | "derived";

export type Operations = {
  accept_rename: { args: { connection: string; from: string; to: string }; result: null };
  accept_signal: { args: { connection: string; table: TableRef; kind: SignalKind; column?: string | null }; result: Array<Signal> };
  add_alert: { args: { name: string; url: SecretInput; format?: AlertFormat | null }; result: AlertRow };
  add_connection: { args: { name: string; form: ConnectionForm }; result: ConnectionRow };
  add_person: { args: { name: string; role: string; seconds?: number | null }; result: IssuedToken };
  add_question: { args: { connection: string; draft: QuestionDraft }; result: SavedQuestion };
  add_role: { args: { role: Role }; result: Role };
  add_sample_shop: { args: Record<string, never>; result: ConnectionRow };
  add_term: { args: { scope: GlossaryScope; entry: GlossaryEntry }; result: TermRow };
  alerts: { args: Record<string, never>; result: Array<AlertRow> };
  analysis_progress: { args: { connection: string }; result: AnalysisProgress };
  answer_deprecations: { args: { connection: string; tables: Array<TableRef>; accept: boolean }; result: Array<LikelyCopy> };
  apply_files: { args: { request: ApplyRequest }; result: Plan };
  approve_candidate: { args: { id: number; entry?: GlossaryEntry | null }; result: GlossaryEntry };
  approve_candidates: { args: { ids: Array<number> }; result: BulkApproval };
  approve_question: { args: { connection: string; id: number }; result: SavedQuestion };
  audit: { args: Record<string, never>; result: Array<AuditRow> };
  backup: { args: { file: string }; result: null };
  cancel_analysis: { args: { run?: number | null }; result: Run | null };
  cancel_evaluation: { args: { connection: string }; result: boolean };
  cancel_find_terms: { args: Record<string, never>; result: null };
  candidate_count: { args: { scope: GlossaryScope }; result: number };
  candidates: { args: { scope: GlossaryScope }; result: Array<Candidate> };
  catch_sample_mistake: { args: Record<string, never>; result: SampleMistake };
  check_now: { args: { connection: string }; result: CheckOutcome };
  cleanup: { args: { connection: string; tables: Array<TableRef> }; result: Array<TableName> };
  clear_model: { args: Record<string, never>; result: null };
  compare_list: { args: { connection: string }; result: ConnectionRow };
  confirm_term: { args: { id: number }; result: null };
  connection_joins: { args: { connection: string }; result: Array<JoinRow> };
  connections: { args: Record<string, never>; result: Array<ConnectionRow> };
  conversation: { args: { id: number }; result: Conversation };
  conversations: { args: Record<string, never>; result: Array<ConversationRow> };
  declare_join: { args: { connection: string; ends: [JoinEnd, JoinEnd] }; result: Join | null };
  decline_rename: { args: { connection: string; from: string; to: string }; result: null };
  default_connection_options: { args: Record<string, never>; result: ConnectionOptions };
  delete_conversations: { args: { ids: Array<number> }; result: null };
  deprecate: { args: { connection: string; table: TableRef; deprecated: boolean; use_instead?: TableRef | null }; result: null };
  deprecation_suggestions: { args: { connection: string }; result: Array<LikelyCopy> };
  describe_table: { args: { connection: string; table: TableRef; description?: string | null }; result: null };
  describe_with_note: { args: { id: string; column?: string | null; text?: string | null }; result: null };
  doctor: { args: Record<string, never>; result: Array<Diagnosis> };
  edit_candidate: { args: { id: number; entry: GlossaryEntry }; result: null };
  edit_column: { args: { connection: string; table: TableRef; column: string; edit: ColumnEdit }; result: EditOutcome };
  edit_connection: { args: { name: string; form: ConnectionForm }; result: ConnectionRow };
  edit_question: { args: { connection: string; id: number; before: QuestionDraft; draft: QuestionDraft }; result: SavedQuestion };
  edit_role: { args: { role: Role }; result: Role };
  edit_term: { args: { scope: GlossaryScope; id: number; before: GlossaryEntry; entry: GlossaryEntry }; result: TermRow };
  engines: { args: Record<string, never>; result: Array<EngineForm> };
  estimate_analysis: { args: { request: AnalysisRequest }; result: Estimate };
  estimate_evaluation: { args: { request: EvaluationRequest }; result: EvaluationEstimate };
  estimate_scans: { args: { request: AnalysisRequest }; result: ScanEstimate | null };
  evaluation: { args: { connection: string; run?: number | null }; result: Evaluation };
  evaluations: { args: { connection: string }; result: Array<EvaluationRun> };
  export_files: { args: { folder: string; replace: boolean }; result: Exported };
  export_glossary: { args: { scope: GlossaryScope; path: string; replace: Replace }; result: number };
  export_result: { args: { result: SqlResult; path: string }; result: null };
  find_terms: { args: { request: FindRequest }; result: FindProgress };
  find_terms_progress: { args: Record<string, never>; result: FindProgress | null };
  flag_columns: { args: { connection: string; flags: Array<PersonalFlag> }; result: EditOutcome };
  follow: { args: { from: string; role?: string | null; password: SecretInput }; result: Synced };
  following: { args: Record<string, never>; result: CopyStatus | null };
  glossary: { args: { scope: GlossaryScope }; result: Array<TermRow> };
  glossary_cap: { args: Record<string, never>; result: number };
  history: { args: { connection: string }; result: Array<HistoryRow> };
  import_glossary: { args: { request: ImportRequest }; result: ImportReport };
  import_headers: { args: { path: string; options: ImportOptions }; result: Array<string> };
  import_questions: { args: { request: QuestionImport }; result: Array<ReadQuestion> };
  is_secret_missing: { args: { entry: string }; result: boolean };
  linked_columns: { args: { links: Array<GlossaryLink> }; result: Array<string> };
  list_models: { args: { settings: ModelSettings; key: SecretInput }; result: Array<string> };
  live_columns: { args: { connection: string; table: TableRef }; result: Array<LiveColumn> };
  local_notes: { args: { connection: string; table: TableRef }; result: Array<string> };
  login_form: { args: { connection: string }; result: Address };
  mcp_configuration: { args: { host: McpHost; role?: string | null }; result: McpConfiguration };
  merge_candidate: { args: { id: number; into?: string | null }; result: GlossaryEntry };
  minutes_context: { args: { path: string; encoding?: string | null }; result: MinutesContext };
  model_presets: { args: Record<string, never>; result: Array<ModelPreset> };
  model_settings: { args: Record<string, never>; result: ModelSettings | null };
  offer_question: { args: { connection: string; draft: QuestionDraft }; result: null };
  overview: { args: Record<string, never>; result: Array<Concern> };
  parse_url: { args: { url: string; before?: string | null }; result: ParsedUrl };
  past_runs: { args: { connection: string }; result: Array<Run> };
  people: { args: Record<string, never>; result: Array<PersonRow> };
  personal_columns: { args: { connection: string }; result: Array<PersonalColumn> };
  preview_match: { args: { question: string; role?: string | null }; result: MatchPreview };
  preview_prompts: { args: { connection: string; table: TableRef; fresh: boolean }; result: Array<PromptPreview> };
  preview_role: { args: { role: Role }; result: Array<RoleTable> };
  publications: { args: Record<string, never>; result: Array<PublicationRow> };
  publish: { args: { role: string; to: string; password: SecretInput; replace: boolean }; result: Published };
  put_note: { args: { connection: string; table: TableRef; id?: string | null; text: string }; result: Note };
  questions_in_doubt: { args: { connection: string }; result: number };
  ranked_changes: { args: { connection: string }; result: Array<RankedChange> };
  readers: { args: { id: number }; result: Array<string> };
  rebuild_summary: { args: { connection: string }; result: Summary };
  recent_notes: { args: Record<string, never>; result: Array<RecentNote> };
  reject_candidates: { args: { ids: Array<number> }; result: null };
  reject_join: { args: { connection: string; ends: [JoinEnd, JoinEnd] }; result: JoinPath };
  rejected_candidates: { args: { scope: GlossaryScope }; result: Array<Candidate> };
  rejected_joins: { args: { connection: string }; result: Array<JoinPath> };
  release_sample_shop: { args: Record<string, never>; result: null };
  remove_alert: { args: { name: string }; result: null };
  remove_connection: { args: { name: string }; result: null };
  remove_note: { args: { connection: string; table: TableRef; id: string }; result: null };
  remove_person: { args: { name: string }; result: null };
  remove_questions: { args: { connection: string; ids: Array<number> }; result: null };
  remove_role: { args: { name: string }; result: null };
  remove_role_login: { args: { role: string; connection: string }; result: null };
  remove_term: { args: { scope: GlossaryScope; id: number }; result: null };
  rename_offers: { args: { connection: string }; result: Array<RenameOffer> };
  renew_person: { args: { name: string; seconds?: number | null }; result: IssuedToken };
  reset: { args: { connection: string; tables: Array<TableRef> }; result: Array<TableName> };
  restore: { args: { file: string }; result: null };
  role_logins: { args: Record<string, never>; result: Array<RoleLogin> };
  roles: { args: Record<string, never>; result: Array<Role> };
  run_again: { args: { conversation: number; sql: string; question?: string | null }; result: SqlResult };
  sample_shop: { args: Record<string, never>; result: SampleShop | null };
  set_glossary_cap: { args: { cap: number }; result: null };
  set_login: { args: { connection: string; form: ConnectionForm }; result: ConnectionRow };
  set_model: { args: { settings: ModelSettings; key: SecretInput }; result: ModelSettings };
  set_person_role: { args: { name: string; role: string }; result: PersonRow };
  set_reader: { args: { id: number; login: string; granted: boolean }; result: null };
  set_role_login: { args: { role: string; connection: string; user: string; password: SecretInput }; result: TriedLogin };
  start_analysis: { args: { request: AnalysisRequest }; result: number };
  start_evaluation: { args: { request: EvaluationRequest }; result: number };
  start_turn: { args: { question: Question }; result: number };
  stop_call: { args: { ticket: number }; result: null };
  stop_turn: { args: { turn: number }; result: null };
  stored_model_key: { args: { settings: ModelSettings }; result: SecretPlace };
  suggest_to_organization: { args: { term: string }; result: null };
  summary: { args: { connection: string }; result: Summary };
  switch_connection: { args: { name: string; enabled: boolean }; result: ConnectionRow };
  sync_team: { args: Record<string, never>; result: null };
  table_detail: { args: { connection: string; table: TableRef }; result: TableDetail };
  tables: { args: { connection: string }; result: Array<TableRow> };
  terms_needing_attention: { args: { connection: string }; result: TermAttention };
  terms_of_table: { args: { connection: string; table: TableName }; result: Array<TermRow> };
  test_alert: { args: { name: string }; result: null };
  test_connection: { args: { name?: string | null; form: ConnectionForm }; result: ConnectionTest };
  test_model: { args: { settings: ModelSettings; key: SecretInput }; result: ModelTrial };
  try_formula: { args: { entry: GlossaryEntry }; result: FormulaTrial };
  try_question: { args: { connection: string; draft: QuestionDraft }; result: SqlResult };
  undo_review: { args: { ids: Array<number> }; result: null };
  unfollow: { args: Record<string, never>; result: null };
  unpublish: { args: { id: number; withdraw: boolean }; result: null };
  usage: { args: { days: number }; result: UsageReport };
  verified_questions: { args: { connection: string }; result: Array<QuestionRow> };
  waiting_questions: { args: Record<string, never>; result: Array<QuestionRow> };
  withdraw_join: { args: { connection: string; ends: [JoinEnd, JoinEnd] }; result: JoinPath };
  workspace_folder: { args: Record<string, never>; result: string };
  write_evaluation_report: { args: { request: EvaluationReportRequest }; result: null };
  write_minutes: { args: { path: string; encoding?: string | null }; result: Minutes };
  write_report: { args: { request: ReportRequest }; result: number };
};
