//! The structure of JSON documents, which a sample may have cut short.

/// Keys of one object that are told apart. An object with more is a map of data.
const MOST_KEYS: usize = 64;
const DEEPEST: usize = 6;
const TYPES: [&str; 6] = ["string", "number", "boolean", "object", "array", "null"];
const OBJECT: u8 = 1 << 3;
const ARRAY: u8 = 1 << 4;

/// All that was seen at one path.
#[derive(Default)]
pub struct Node<'a> {
    /// A bit for each of `TYPES`.
    types: u8,
    /// The rows that have it, in order.
    pub rows: Vec<usize>,
    pub fields: Vec<(&'a str, Node<'a>)>,
    pub elements: Option<Box<Node<'a>>>,
    pub has_more_fields: bool,
}

impl<'a> Node<'a> {
    /// False if the document ends early, is too deep or is no JSON.
    pub fn add(&mut self, row: usize, mut document: &'a str) -> bool {
        self.read(row, &mut document, 0).is_some()
    }

    fn read(&mut self, row: usize, text: &mut &'a str, depth: usize) -> Option<()> {
        *text = text.trim_ascii_start();
        let kind = match text.as_bytes().first()? {
            b'"' => 1,
            b'-' | b'0'..=b'9' => 1 << 1,
            b't' | b'f' => 1 << 2,
            b'{' => OBJECT,
            b'[' => ARRAY,
            b'n' => 1 << 5,
            _ => return None,
        };
        self.types |= kind;
        if self.rows.last() != Some(&row) {
            self.rows.push(row);
        }
        match kind {
            1 => string(text).map(drop),
            OBJECT | ARRAY if depth < DEEPEST => {
                *text = &text[1..];
                while !take(text, if kind == OBJECT { '}' } else { ']' }) {
                    let mut unlisted = Node::default();
                    let inner = if kind == ARRAY {
                        &mut **self.elements.get_or_insert_default()
                    } else {
                        let key = string(text).filter(|_| take(text, ':'))?;
                        self.field(key).unwrap_or(&mut unlisted)
                    };
                    inner.read(row, text, depth + 1)?;
                    take(text, ',');
                }
                Some(())
            }
            OBJECT | ARRAY => None,
            _ => {
                *text = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "+-.".contains(c));
                Some(())
            }
        }
    }

    fn field(&mut self, key: &'a str) -> Option<&mut Self> {
        let at = self.fields.iter().position(|(known, _)| *known == key).unwrap_or(self.fields.len());
        self.has_more_fields |= at == MOST_KEYS;
        if at == self.fields.len() && at < MOST_KEYS {
            self.fields.push((key, Self::default()));
        }
        self.fields.get_mut(at).map(|(_, node)| node)
    }

    pub fn merge(&mut self, other: Self) {
        self.types |= other.types;
        self.has_more_fields |= other.has_more_fields;
        self.rows.extend(other.rows);
        self.rows.sort_unstable();
        self.rows.dedup();
        for (key, node) in other.fields {
            if let Some(own) = self.field(key) {
                own.merge(node);
            }
        }
        if let Some(elements) = other.elements {
            self.elements.get_or_insert_default().merge(*elements);
        }
    }

    pub fn is_typed_as(&self, other: &Self) -> bool {
        self.types & other.types != 0
    }

    pub fn types(&self) -> Vec<String> {
        let seen = TYPES.iter().enumerate().filter(|(bit, _)| (self.types >> bit) & 1 == 1);
        seen.map(|(_, name)| (*name).to_owned()).collect()
    }
}

fn take(text: &mut &str, sign: char) -> bool {
    *text = text.trim_ascii_start();
    text.strip_prefix(sign).map(|rest| *text = rest).is_some()
}

/// As it is written, without its quotes.
fn string<'a>(text: &mut &'a str) -> Option<&'a str> {
    let (inner, mut escaped) = (text.strip_prefix('"')?, false);
    let end = inner.bytes().position(|byte| {
        let closes = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        closes
    })?;
    *text = &inner[end + 1..];
    Some(&inner[..end])
}
