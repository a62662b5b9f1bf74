//! Times import and matching with 10,000 terms, and leaves the data in a folder for flashtext_speed.py.

use std::error::Error;
use std::hint::black_box;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use tablekeep_glossary::{Entry, ExportFormat, Glossaries, ImportOptions, export, import_file};

fn best_of_seven<T>(mut work: impl FnMut() -> T) -> Duration {
    let times = (0..7).map(|_| {
        let start = Instant::now();
        black_box(work());
        start.elapsed()
    });
    times.min().unwrap_or_default()
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::args().nth(1).ok_or("Name a folder for the data.")?);
    std::fs::create_dir_all(&folder)?;
    let mut random = fastrand::Rng::with_seed(1);
    let words: Vec<String> =
        (0..2_000).map(|n| (0..4 + n % 6).map(|_| random.lowercase()).collect()).collect();
    let terms: Vec<_> =
        (0..10_000).map(|n| format!("{} {}", words[n / 5], words[random.usize(..2_000)])).collect();
    let entries: Vec<_> = (terms.iter())
        .map(|term| Entry {
            term: term.clone(),
            definition: format!("The total of {term} in a period, after returns."),
            formula: Some("SUM(amount)".into()),
            ..Entry::default()
        })
        .collect();
    std::fs::write(folder.join("terms.txt"), terms.join("\n"))?;
    for name in ["glossary.csv", "glossary.xlsx", "glossary.yaml"] {
        let path = folder.join(name);
        std::fs::write(&path, export(&entries, ExportFormat::of_path(&path)?)?)?;
        assert_eq!(import_file(&path, &ImportOptions::default())?.rows.len(), entries.len());
        println!("import {name}: {:.1?}", best_of_seven(|| import_file(&path, &ImportOptions::default())));
    }
    println!("build: {:.1?}", best_of_seven(|| Glossaries::new(entries.clone(), Vec::new())));
    let glossaries = Glossaries::new(entries, Vec::new());
    for (language, template) in [
        ("english", "What was the # by region last quarter, compared with @?"),
        ("korean", "지난 분기 지역별 # 합계를 @ 값과 비교해 주세요"),
    ] {
        let mut term = || &terms[random.usize(..terms.len())];
        let questions: Vec<_> =
            (0..20_000).map(|_| template.replace('#', term()).replace('@', term())).collect();
        std::fs::write(folder.join(format!("{language}.txt")), questions.join("\n"))?;
        let run =
            || questions.iter().map(|question| glossaries.load(question, 10).entries.len()).sum::<usize>();
        println!(
            "{language}: {:.2?} a question, {} entries",
            best_of_seven(run) / questions.len() as u32,
            run()
        );
    }
    Ok(())
}
