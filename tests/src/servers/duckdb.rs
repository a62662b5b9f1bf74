use std::io::{BufRead, BufReader, PipeReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use super::Rows;

/// A `duckdb` program that has a file open for writing.
pub struct Shell {
    child: Child,
    /// With its errors.
    output: BufReader<PipeReader>,
}

impl Shell {
    /// Fails while anyone else has the file open.
    pub fn open(path: &Path) -> Result<Self, String> {
        let (output, printed) = std::io::pipe().unwrap();
        let child = Command::new(tablekeep_sources::duckdb_program().unwrap())
            .args([
                "-no-init",
                "-batch",
                "-list",
                "-header",
                "-separator",
                "\u{1f}",
                "-newline",
                "\u{1e}",
                "-nullvalue",
                "\u{1}",
            ])
            .arg(path)
            .stdin(Stdio::piped())
            .stdout(printed.try_clone().unwrap())
            .stderr(printed)
            .spawn();
        let mut shell = Self { child: child.unwrap(), output: BufReader::new(output) };
        shell.run("SET errors_as_json = true; SET enable_logging = false; SET lambda_syntax = 'ENABLE_SINGLE_ARROW'")?;
        Ok(shell)
    }

    /// The names of a query's columns and its rows, or the error.
    pub fn run(&mut self, sql: &str) -> Result<(Vec<String>, Rows), String> {
        let _ = writeln!(self.child.stdin.as_mut().unwrap(), "{sql}\n;\n.print tablekeep_end");
        let mut text = String::new();
        while !text.ends_with("tablekeep_end\n") {
            if self.output.read_line(&mut text).unwrap() == 0 {
                return Err(text);
            }
        }
        if text.contains("{\"exception_type\"") {
            return Err(text);
        }
        let cell = |cell: &str| (cell != "\u{1}").then(|| cell.to_owned());
        let rows = text.rsplit_once('\u{1e}').unwrap_or_default().0.split('\u{1e}');
        let mut rows = rows.map(|row| row.split('\u{1f}').map(cell).collect::<Vec<_>>());
        Ok((rows.next().into_iter().flatten().flatten().collect(), rows.collect()))
    }
}

impl Drop for Shell {
    fn drop(&mut self) {
        // Waiting closes its input first.
        let _ = self.child.wait();
    }
}
