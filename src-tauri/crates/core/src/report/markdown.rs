use super::document::{Block, DIFF_HEADER, Document};

fn escape(text: &str) -> String {
    let (characters, mut escaped): (Vec<char>, _) = (text.chars().collect(), String::new());
    for (at, &character) in characters.iter().enumerate() {
        // Inside a word, as in RETURN_YN, an underscore is not markup.
        let in_word = || {
            [at.wrapping_sub(1), at + 1]
                .iter()
                .all(|&at| characters.get(at).is_some_and(|c| c.is_alphanumeric()))
        };
        match character {
            '<' => escaped.push_str("&lt;"),
            '&' => escaped.push_str("&amp;"),
            '_' if in_word() => escaped.push('_'),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' => escaped.extend(['\\', character]),
            _ => escaped.push(if character.is_control() { ' ' } else { character }),
        }
    }
    escaped
}

pub(super) fn render(document: &Document) -> String {
    format!("# {}\n\n{}\n\n{}", escape(&document.title), escape(&document.lead), all(&document.blocks))
}

fn all(blocks: &[Block]) -> String {
    blocks.iter().map(block).collect()
}

fn table<Row: AsRef<[String]>>(header: &[impl AsRef<str>], rows: &[Row]) -> String {
    fn line(cells: &[impl AsRef<str>]) -> String {
        format!("| {} |\n", cells.iter().map(|cell| escape(cell.as_ref())).collect::<Vec<_>>().join(" | "))
    }
    let rows: String = rows.iter().map(|row| line(row.as_ref())).collect();
    format!("{}{}|\n{rows}\n", line(header), "|---".repeat(header.len()))
}

/// Ends with an empty line.
fn block(block: &Block) -> String {
    let bold = |text: &str| format!("**{}**\n\n", escape(text));
    match block {
        Block::Headline(text) => bold(text),
        Block::Text(text) => format!("{}\n\n", escape(text)),
        Block::Labelled(label, text) => format!("**{label}:** {}\n\n", escape(text)),
        Block::Code(label, text) => {
            let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
            let fence = "`".repeat(longest_run.max(2) + 1);
            format!("{}{fence}\n{text}\n{fence}\n\n", bold(label))
        }
        Block::Table(caption, header, rows) => {
            caption.as_deref().map(bold).unwrap_or_default() + &table(header, rows)
        }
        Block::Diff(rows) => table(&DIFF_HEADER, rows),
        Block::Section(title, beside, blocks) => {
            let beside = if beside.is_empty() { String::new() } else { escape(&beside.join(", ")) + "\n\n" };
            format!("## {}\n\n{beside}{}", escape(title), all(blocks))
        }
        Block::Folded(_, blocks) => all(blocks),
    }
}
