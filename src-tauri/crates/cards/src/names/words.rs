use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Deref;

use tablekeep_domain::{TableName, is_syllabic, split_words};

use super::languages::{LINKING, PAY_ENDINGS, PAY_KINDS};
use super::spellings::{fold, leads, plain};

/// Tables share most of their columns' names, and each name is asked for many times.
const REMEMBERED_NAMES: usize = 4_096;

thread_local! {
    static REMEMBERED: RefCell<HashMap<String, Words, foldhash::fast::RandomState>> = RefCell::default();
}

/// A name as lower-case, singular, unabbreviated words: `CUST_NM`, `customerName` and `고객명` are the same.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Words(Vec<String>);

impl Words {
    /// Digits are left out, so that `address2` is an address.
    pub fn of(name: &str) -> Self {
        REMEMBERED.with_borrow_mut(|remembered| {
            if let Some(words) = remembered.get(name) {
                return words.clone();
            }
            if remembered.len() == REMEMBERED_NAMES {
                remembered.clear();
            }
            remembered.entry(name.to_owned()).or_insert_with(|| Self::split(name)).clone()
        })
    }

    fn split(name: &str) -> Self {
        let mut runs = Vec::new();
        split_words(name, |run| {
            runs.extend((!run.starts_with(char::is_numeric)).then(|| (is_syllabic(run), fold(run))))
        });
        // `nombre_del_cliente` is a customer's name, and `tipo_id` a type's id.
        if matches!(&runs[..], [(_, first), .., (_, last)] if leads(first) && !among!(last, "id code cd hash"))
        {
            runs.retain(|(_, run)| !among!(run, LINKING));
            runs.reverse();
        }
        let mut words = Self::default();
        for (is_unspaced, run) in &runs {
            if *is_unspaced { words.push_unspaced(run) } else { words.push(run) }
        }
        words
    }

    /// What one row of the table is: `TB_CUST_MST` gives "customer".
    pub fn subject(table: &TableName) -> Self {
        let mut words = Self::of(&table.table);
        words.0.retain(|word| {
            !among!(word, "t tb tbl table v vw view m master dim fact fct stg raw info list data")
        });
        words
    }

    /// The last word, which in English and Korean alike says what the thing is.
    pub fn head(&self) -> &str {
        self.last().map_or("", String::as_str)
    }

    /// The words without an ending that only says "key": `status_code` and `status_id` give "status".
    pub fn stem(&self) -> &[String] {
        let is_ending = among!(self.head(), "id code number key sk pk fk uuid guid");
        &self[..self.len() - usize::from(is_ending)]
    }

    /// Whether the name is this one word.
    pub fn is(&self, word: &str) -> bool {
        matches!(&self[..], [only] if only == word)
    }

    pub fn has(&self, word: &str) -> bool {
        self.iter().any(|own| own == word)
    }

    pub fn any(&self, test: impl Fn(&str) -> bool) -> bool {
        self.iter().any(|word| test(word))
    }

    /// Whether `second` comes directly after a word that passes the test.
    pub fn has_pair(&self, first: impl Fn(&str) -> bool, second: &str) -> bool {
        self.windows(2).any(|pair| pair[1] == second && first(&pair[0]))
    }

    fn push(&mut self, word: &str) {
        let single = singular(word);
        if let Some(plain) = plain(word).or_else(|| plain(&single).filter(|_| single.len() > 2)) {
            self.0.extend(plain.split(' ').map(str::to_owned));
        } else if is_kind_of_pay(&single) {
            self.0.push("salary".to_owned());
        } else if let Some((front, ending)) = split_glued(&single) {
            self.push(front);
            self.push(ending);
        } else {
            self.0.push(single);
        }
    }

    /// Known words are taken off the end, longest first. A word of one syllable counts only as the very last.
    fn push_unspaced(&mut self, run: &str) {
        // Every unspaced letter is as long as this one.
        const SYLLABLE: usize = '가'.len_utf8();
        let mut backwards = vec![];
        let (mut end, mut unknown_end) = (run.len(), run.len());
        while end > 0 {
            let shortest = if end == run.len() { 1 } else { 2 };
            let known = (shortest..=(end / SYLLABLE).min(8))
                .rev()
                .map(|syllables| end - syllables * SYLLABLE)
                .find_map(|start| Some((start, plain(&run[start..end])?)));
            if let Some((start, plain)) = known {
                backwards.push(&run[end..unknown_end]);
                backwards.extend(plain.rsplit(' '));
                (end, unknown_end) = (start, start);
            } else {
                end -= SYLLABLE;
            }
        }
        backwards.push(&run[..unknown_end]);
        self.0.extend(backwards.into_iter().rev().filter(|word| !word.is_empty()).map(str::to_owned));
    }
}

impl Deref for Words {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

fn singular(word: &str) -> String {
    let ends = |endings: &[&str]| endings.iter().any(|ending| word.ends_with(ending));
    if word.len() < 4 || ends(&["ss", "us", "is"]) || among!(word, "news series species alias") {
        word.to_owned()
    } else if ends(&["ies"]) && !among!(word, "movies cookies") {
        format!("{}y", &word[..word.len() - 3])
    } else if ends(&["sses", "tuses", "nuses", "xes", "ches", "shes"]) {
        word[..word.len() - 2].to_owned()
    } else {
        word.strip_suffix('s').unwrap_or(word).to_owned()
    }
}

/// `Bruttogehalt` is pay, and `Alkoholgehalt` is not.
fn is_kind_of_pay(word: &str) -> bool {
    PAY_ENDINGS.iter().any(|ending| word.strip_suffix(ending).is_some_and(|front| among!(front, PAY_KINDS)))
}

/// PostgreSQL folds `FirstName` to `firstname`, which loses the boundary, and German never had one.
fn split_glued(word: &str) -> Option<(&str, &str)> {
    const ENDINGS: &[&str] = &[
        "name",
        "code",
        "status",
        "type",
        "date",
        "flag",
        "number",
        "address",
        "phone",
        "amount",
        "price",
        "email",
        "password",
        "hash",
        "salt",
        "token",
        "salary",
        "info",
        "method",
        "birth",
        "passwort",
        "nummer",
        "adresse",
        "datum",
        "id",
        "pass",
        "ticker",
        "symbol",
        "exchange",
        "currency",
        "kennwort",
        "telefon",
        "anschrift",
        "strasse",
        "straße",
        "diagnose",
        "lohn",
        "betrag",
        "zugehorigkeit",
    ];
    if among!(
        word,
        "paid unpaid prepaid postpaid valid invalid grid hybrid liquid fluid solid rapid android avoid void \
         uuid guid candidate validate mandate barcode unicode prototype headphone earphone microphone \
         smartphone voicemail compass overpass underpass surpass trespass concurrency"
    ) {
        return None;
    }
    // A short ending may be there by chance, unless a whole word is before it.
    let shortest_front = |ending: &str| if ending.len() >= 6 { 2 } else { 3 };
    ENDINGS.iter().find_map(|ending| {
        Some((word.strip_suffix(ending).filter(|front| front.len() >= shortest_front(ending))?, *ending))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_style_of_name_gives_the_same_words() {
        for name in ["CUST_NM", "customerName", "CustomerName", "customername", "customers name 2", "고객명"]
        {
            assert_eq!(Words::of(name).join(" "), "customer name", "{name}");
        }
        for name in ["Kundenname", "nombre_del_cliente", "ИМЯ_КЛИЕНТА", "顧客名", "客户名称", "اسم_العميل"]
        {
            assert_eq!(Words::of(name).join(" "), "customer name", "{name}");
        }
        assert_eq!(Words::of("HTTPStatusID").join(" "), "http status id");
        assert_eq!(Words::of("배송상태코드").join(" "), "배송 status code");
        assert_eq!(Words::of("order_statuses").join(" "), "order status");
        assert_eq!(Words::subject(&TableName::new(None, "TB_CUST_MST")).join(" "), "customer");
    }
}
