use tablekeep_glossary::{document_paths, document_text, passages, quotes_source};

use crate::zipped;

const SENTENCE: &str = "BT /F1 12 Tf 20 50 Td (R&D means research.) Tj ET";

fn pdf(font: &str, content: &str) -> Vec<u8> {
    let objects = [
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        "<</Type/Pages/Kids[3 0 R]/Count 1>>".to_owned(),
        format!(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 99]/Contents 4 0 R/Resources<</XObject<</X 4 0 R>>/Font<</F1 {font}>>>>>>"
        ),
        format!("<</Length {}>>\nstream\n{content}\nendstream", content.len()),
    ];
    let (mut body, mut table) =
        (String::from("%PDF-1.4\n"), String::from("xref\n0 5\n0000000000 65535 f \n"));
    for (number, object) in (1..).zip(objects) {
        table += &format!("{:010} 00000 n \n", body.len());
        body += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    format!("{body}{table}trailer\n<</Size 5/Root 1 0 R>>\nstartxref\n{}\n%%EOF", body.len()).into()
}

#[test]
fn a_broken_file_does_not_stop_the_others() {
    let folder = tempfile::tempdir().unwrap();
    let word = "<w:p><w:r><w:t>R&amp;D mea</w:t><w:delText>x</w:delText></w:r><w:r><w:t>ns research.</w:t></w:r></w:p>";
    for (name, bytes) in [
        ("a-broken.pdf", pdf("7", SENTENCE)),
        ("a-draws-itself.pdf", pdf("7", "/X Do")),
        ("a-nested.html", format!("{}x", "<div>".repeat(20_000)).into()),
        ("b.pdf", pdf("<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>", SENTENCE)),
        ("c.DOCX", zipped("word/document.xml", word.as_bytes())),
        ("d.html", "<script>x</script><p>R&amp;D <b>means</b> research.".into()),
        ("e.md", "R&D means research.".into()),
        ("~$c.docx", "lock".into()),
        ("f.png", "picture".into()),
    ] {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let paths = document_paths(folder.path()).unwrap().into_iter();
    let texts: Vec<_> = paths.map(|path| document_text(&path.unwrap(), None).ok()).collect();
    let good = Some("R&D means research.");
    let texts: Vec<_> = texts.iter().map(|text| text.as_deref().map(str::trim)).collect();
    assert_eq!(texts, [None, None, None, good, good, good, good]);
    assert!(document_paths(&folder.path().join("absent")).is_err());
}

#[test]
fn passages_are_bounded_and_quotes_are_checked() {
    assert_eq!(
        passages("One two.\n\nThree four five 가나다라마바사아자차카타파하", 12),
        ["One two.", "Three four", "five", "가나다라마바사아자차카타", "파하"]
    );
    assert!(quotes_source("net  sales exclude", "Net\nsales exclude tax."));
    assert!(!quotes_source("sales include", "Net sales exclude tax.") && !quotes_source(" ", "a"));
}
