//! The parser knows the keywords of many databases. Those that an engine lacks are ordinary names there.

use sqlparser::keywords::ALL_KEYWORDS;
use tablekeep_domain::Engine;

use crate::fixture::{Fixture, run};

on_all_engines!(a_word_that_the_engine_takes_for_a_name_is_one);

const USES: [&str; 4] = [
    "SELECT @, @ + 1 AS b, sum(@) AS c FROM (SELECT 7 AS @) t WHERE @ > 0 AND t.@ IN (7) GROUP BY @ ORDER BY @",
    "SELECT 7 AS a, @ FROM (SELECT 7 AS @) t",
    "SELECT @.a FROM (SELECT 7 AS a) @ WHERE a = 7",
    "WITH @ AS (SELECT 7 AS a) SELECT a FROM @",
];

/// Standard SQL's own words, and a few more that nobody names a thing. They work in quotes.
const NEED_QUOTES: &str = "ALL ANALYZE ARRAY END EXPLAIN FALSE FETCH FOR FULL LATERAL LIMIT LOCALTIME \
    LOCALTIMESTAMP OFFSET PARTITION QUALIFY RECURSIVE SET SQL_BUFFER_RESULT SQL_NO_CACHE TABLESAMPLE TRUE UNNEST WINDOW WITH";

fn a_word_that_the_engine_takes_for_a_name_is_one(engines: &[Engine]) {
    let mut failures = Vec::new();
    for &engine in engines {
        let fixture = Fixture::new(engine);
        let mut session = fixture.database.session();
        for template in USES {
            let mut fails = |word: &&&str| {
                let sql = template.replace('@', &word.to_lowercase());
                let is_seven = |cell: &Option<String>| cell.as_deref() == Some("7");
                !NEED_QUOTES.split(' ').any(|known| known == **word)
                    && fixture.check(&sql).is_err()
                    && run(&mut session, &sql).is_ok_and(|(_, rows)| {
                        rows.first().is_some_and(|row| row.last().is_some_and(is_seven))
                    })
            };
            let words: Vec<_> = ALL_KEYWORDS.iter().filter(|word| fails(word)).copied().collect();
            failures
                .extend((!words.is_empty()).then(|| format!("{engine:?}: {template}: {}", words.join(" "))));
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}
