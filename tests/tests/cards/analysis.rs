//! Analyzes a whole test database.

use jiff::Timestamp;
use tablekeep_cards::{CardRequest, CatalogFacts, LinkFacts, PossibleJoins, read_cards, stated_facts};
use tablekeep_domain::{
    Card, CardColumn, CardView, CodeSet, ConnectionOptions, Edits, Engine, Join, TableName, Withheld,
};
use tablekeep_sources::{Credentials, MatchRequest, open, parse_url};
use tablekeep_tests::servers::{ENGINES, TestDatabase};

#[derive(Default)]
pub struct Setup<'a> {
    pub options: ConnectionOptions,
    /// Applied to every table.
    pub edits: Edits,
    pub previous: Option<&'a Analysis>,
}

#[derive(Debug, PartialEq)]
pub struct Analysis {
    pub engine: Engine,
    pub cards: Vec<(TableName, Card)>,
    pub joins: Vec<Join>,
}

pub fn on_every_engine(sql: &str, test: impl Fn(&TestDatabase)) {
    for engine in ENGINES {
        println!("on {}", engine.label());
        let database = TestDatabase::new(engine);
        database.execute(sql);
        test(&database);
    }
}

/// An INSERT of rows numbered from 1.
pub fn insert(table: &str, rows: usize, row: impl Fn(usize) -> String) -> String {
    let rows: Vec<_> = (1..=rows).map(|n| format!("({})", row(n))).collect();
    format!("INSERT INTO {table} VALUES {};", rows.join(", "))
}

pub fn analyze(database: &TestDatabase) -> Analysis {
    Setup::default().analyze(&database.url())
}

impl Setup<'_> {
    pub fn analyze(&self, url: &str) -> Analysis {
        let (address, _) = parse_url(url).unwrap();
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            let source = open(&address, &self.options, Credentials::default()).unwrap();
            let listed = source.list().await.unwrap().tables;
            let wanted: Vec<_> = listed.iter().collect();
            let catalog = CatalogFacts::load(&*source, &listed, &wanted, &[]).await.unwrap();
            let requests: Vec<_> = listed
                .iter()
                .map(|table| CardRequest {
                    table,
                    edits: &self.edits,
                    today: jiff::civil::date(2027, 1, 1),
                    previous: self.previous.map(|previous| previous.card(&table.name.table)),
                })
                .collect();
            let (cards, _) = read_cards(&*source, &catalog, &requests).await;
            let cards: Vec<_> =
                listed.iter().zip(cards).map(|(table, card)| (table.name.clone(), card.unwrap())).collect();
            let facts: Vec<_> = cards.iter().map(|(name, card)| LinkFacts::of(name, card)).collect();
            let possible = PossibleJoins::of(&facts, &[]);
            let wanted: Vec<_> = possible.to_measure().collect();
            let live = |name: &TableName| listed.iter().find(|table| table.name == *name).unwrap();
            let requests = wanted.iter().map(|join| MatchRequest {
                table: live(&join.path.table),
                target: live(&join.path.target),
                path: &join.path,
                leads_to_key: join.leads_to_key,
            });
            let fits = source.match_rows(&requests.collect::<Vec<_>>()).await;
            source.close().await;
            let fits =
                wanted.into_iter().zip(fits).filter_map(|(join, fit)| Some((join.path, fit.unwrap()?)));
            Analysis {
                engine: address.engine,
                cards,
                joins: possible.settle(&fits.collect(), address.engine),
            }
        })
    }
}

impl Analysis {
    fn entry(&self, table: &str) -> &(TableName, Card) {
        self.cards.iter().find(|(name, _)| name.table == table).expect(table)
    }

    pub fn card(&self, table: &str) -> &Card {
        &self.entry(table).1
    }

    /// `path` is `table.column`.
    pub fn column(&self, path: &str) -> &CardColumn {
        let (table, column) = path.split_once('.').unwrap();
        self.card(table).column(column).expect(path)
    }

    pub fn set(&self, path: &str) -> &CodeSet {
        self.column(path).values.codes.as_ref().expect(path)
    }

    pub fn codes(&self, path: &str) -> Vec<&str> {
        self.set(path).values.iter().map(|code| code.value.as_str()).collect()
    }

    pub fn code_columns(&self, table: &str) -> Vec<&str> {
        self.columns_where(table, |column| column.values.codes.is_some())
    }

    pub fn personal_columns(&self, table: &str) -> Vec<&str> {
        self.columns_where(table, |column| column.withheld == Some(Withheld::Personal))
    }

    fn columns_where(&self, table: &str, test: fn(&CardColumn) -> bool) -> Vec<&str> {
        self.card(table).columns.iter().filter(|column| test(column)).map(|column| &*column.name).collect()
    }

    pub fn code_tables(&self) -> Vec<&str> {
        let listing = self.cards.iter().filter(|(_, card)| card.code_table.is_some());
        let mut names: Vec<_> = listing.map(|(name, _)| name.table.as_str()).collect();
        names.sort_unstable();
        names
    }

    /// Sorted, each as `table.column > target`, with `:group` if it has one.
    pub fn inferred(&self) -> Vec<String> {
        let describe = |join: &Join| {
            let group = join.labels.as_ref().and_then(|labels| labels.group.as_ref());
            let group = group.map(|(_, group)| format!(":{group}")).unwrap_or_default();
            format!("{}.{} > {}{group}", join.table.table, join.columns.join(","), join.target.table)
        };
        let mut joins: Vec<_> = self.joins.iter().filter(|join| !join.declared).map(describe).collect();
        joins.sort();
        joins
    }

    pub fn view(&self, table: &str) -> CardView {
        let (name, card) = self.entry(table).clone();
        CardView {
            engine: self.engine,
            joins: self.joins.iter().filter(|join| join.table == name).cloned().collect(),
            referenced_by: self.joins.iter().filter(|join| join.target == name).cloned().collect(),
            facts: stated_facts(self.engine, &card, &[]),
            name,
            card,
            edits: Edits::default(),
            changes: vec![],
            signals: vec![],
            analyzed_at: Timestamp::UNIX_EPOCH,
            checked_at: None,
            coverage: Default::default(),
            notes: vec![],
            terms: vec![],
        }
    }

    /// Everything that would be stored.
    pub fn stored(&self) -> String {
        serde_json::to_string(&self.cards).unwrap()
    }
}
