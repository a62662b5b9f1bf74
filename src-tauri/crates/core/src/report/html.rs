use super::document::{Block, DIFF_HEADER, Document};

const STYLE: &str = ":root{color-scheme:light dark}body{font:15px/1.5 system-ui,sans-serif;max-width:54rem;\
margin:2rem auto;padding:0 1rem;overflow-wrap:anywhere}section{border-top:1px solid #8884;padding:.6rem 0}\
h2{font-size:1rem;margin:0}small{font-weight:400;opacity:.7}p{margin:.3rem 0}table{border-collapse:collapse}\
td,th{text-align:left;vertical-align:top;padding:.15rem 1.5rem .15rem 0}del{background:#e5484d33}\
ins{background:#30a46c33;text-decoration:none}.headline{font-size:1.6rem;font-weight:600;margin:1rem 0 .3rem}\
.rows{overflow-x:auto;overflow-wrap:normal;margin:.5rem 0}.rows td{border-top:1px solid #8882}\
.rows th{font-size:.85rem;font-weight:500;opacity:.7}caption{text-align:left;font-weight:700;white-space:nowrap}\
pre{white-space:pre-wrap;background:#8881;padding:.5rem;margin:0}summary{cursor:pointer;opacity:.7}\
p+section{margin-top:1rem}";

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

pub(super) fn render(document: &Document) -> String {
    let (title, lead, body) = (escape(&document.title), escape(&document.lead), all(&document.blocks));
    format!(
        "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <meta name=\"viewport\" content=\"width=device-width\"><title>{title}</title><style>{STYLE}</style>\n\
         <h1>{title}</h1><p>{lead}</p>\n{body}</html>\n"
    )
}

fn all(blocks: &[Block]) -> String {
    blocks.iter().map(block).collect()
}

fn row(tag: &str, cells: &[impl AsRef<str>]) -> String {
    let cells: Vec<_> =
        cells.iter().map(|cell| format!("<{tag}>{}</{tag}>", escape(cell.as_ref()))).collect();
    format!("<tr>{}</tr>", cells.concat())
}

fn block(block: &Block) -> String {
    match block {
        Block::Headline(text) => format!("<p class=\"headline\">{}</p>", escape(text)),
        Block::Text(text) => format!("<p>{}</p>", escape(text)),
        Block::Labelled(label, text) => format!("<p><strong>{label}:</strong> {}</p>", escape(text)),
        Block::Code(label, text) => format!("<p><strong>{label}</strong></p><pre>{}</pre>", escape(text)),
        Block::Table(caption, header, rows) => {
            let caption = caption.as_ref().map(|text| format!("<caption>{}</caption>", escape(text)));
            let (header, rows) = (row("th", header), rows.iter().map(|cells| row("td", cells)));
            let inside: String = caption.into_iter().chain([header]).chain(rows).collect();
            format!("<div class=\"rows\"><table>{inside}</table></div>")
        }
        Block::Diff(rows) => {
            let line = |row: &[String; 3]| {
                let [column, before, after] = row.each_ref().map(|cell| escape(cell));
                format!("<tr><td>{column}</td><td><del>{before}</del></td><td><ins>{after}</ins></td></tr>")
            };
            format!("<table>{}{}</table>", row("th", &DIFF_HEADER), rows.iter().map(line).collect::<String>())
        }
        Block::Section(title, beside, blocks) => {
            let (title, beside) = (escape(title), escape(&beside.join(" · ")));
            format!("<section><h2>{title} <small>{beside}</small></h2>{}</section>\n", all(blocks))
        }
        Block::Folded(title, blocks) => {
            format!("<details><summary>{title}</summary>{}</details>", all(blocks))
        }
    }
}
