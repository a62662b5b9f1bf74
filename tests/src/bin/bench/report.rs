//! The Markdown table, a row at a time.

use crate::timing::Cost;

pub fn heading() {
    println!(
        "| Work | Tablekeep | Reference | Result | Target | CPU: ours + server |\n|---|---|---|---|---|---|"
    );
}

pub fn footing(servers: &[String]) {
    let field = |file, name| {
        let text = std::fs::read_to_string(file).unwrap();
        let value = text.lines().find_map(|line| line.strip_prefix(name)?.split_once(':'));
        value.map_or("unknown".into(), |(_, value)| value.trim().to_owned())
    };
    let kilobytes: f64 = field("/proc/meminfo", "MemTotal").trim_end_matches(" kB").parse().unwrap();
    let (cores, processor) =
        (std::thread::available_parallelism().unwrap(), field("/proc/cpuinfo", "model name"));
    let servers: String = servers.iter().map(|server| format!(", {server}")).collect();
    println!(
        "\nMeasured on {cores} cores ({processor}) with {:.0} GB of memory, Linux{servers}.",
        kilobytes / 1048576.0
    );
}

pub fn time(seconds: f64) -> String {
    match seconds.abs() {
        ..0.01 => format!("{:.1} ms", seconds * 1000.0),
        ..1.0 => format!("{:.0} ms", seconds * 1000.0),
        _ => format!("{seconds:.2} s"),
    }
}

/// With a comma between thousands.
pub fn count(number: impl ToString) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

#[derive(Default)]
pub struct Row {
    pub work: String,
    pub ours: String,
    pub reference: String,
    pub result: String,
    /// Its words, and whether it is met.
    pub target: Option<(String, bool)>,
    pub cpu: String,
}

impl Row {
    pub fn timed(work: String, ours: Cost, reference: &str, theirs: Cost) -> Self {
        Self {
            work,
            ours: time(ours.wall),
            reference: format!("{reference}: {}", time(theirs.wall)),
            result: format!("{:.2}×", ours.wall / theirs.wall),
            target: None,
            cpu: format!("{:.2} + {:.2} s", ours.cpu, ours.server_cpu),
        }
    }

    pub fn within(work: String, ours: Cost, reference: &str, theirs: Cost, most: f64) -> Self {
        Self::timed(work, ours, reference, theirs)
            .target(format!("≤ {most}×"), ours.wall <= theirs.wall * most)
    }

    pub fn target(self, words: impl Into<String>, is_met: bool) -> Self {
        Self { target: Some((words.into(), is_met)), ..self }
    }

    pub fn print(self) {
        let Self { work, ours, reference, result, target, cpu } = self;
        let target =
            target.map(|(words, is_met)| if is_met { words } else { format!("{words}, **missed**") });
        println!("| {work} | {ours} | {reference} | {result} | {} | {cpu} |", target.unwrap_or_default());
    }
}
