//! A report's content, whichever format it is written in. Every string in it is plain text.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use tablekeep_domain::{Error, Result};
use tablekeep_store::write_atomically;

use super::{html, markdown};
use crate::Replace;

pub(crate) struct Document {
    pub(crate) title: String,
    pub(crate) lead: String,
    pub(crate) blocks: Vec<Block>,
}

pub(crate) enum Block {
    /// The one figure that a reader is to take away.
    Headline(String),
    Text(String),
    Labelled(&'static str, String),
    Code(&'static str, String),
    /// What it is of, its header and its rows.
    Table(Option<String>, Vec<String>, Vec<Vec<String>>),
    /// Column, before and after.
    Diff(Vec<[String; 3]>),
    /// A title, what stands beside it, and its content.
    Section(String, Vec<String>, Vec<Block>),
    /// For the few who want it. A page shows only its title at first.
    Folded(&'static str, Vec<Block>),
}

pub(super) const DIFF_HEADER: [&str; 3] = ["Column", "Before", "After"];

/// How every report of one kind begins, by which an earlier one is recognized.
pub(crate) struct Opening {
    pub(crate) title_start: &'static str,
    pub(crate) lead_end: &'static str,
}

/// A file that a report may be written to.
pub(crate) struct Destination<'a> {
    path: &'a Path,
    render: fn(&Document) -> String,
}

impl<'a> Destination<'a> {
    pub(crate) fn new(path: &'a Path, replace: Replace, opening: &Opening) -> Result<Self> {
        let render = match path.extension().map(|ending| ending.to_string_lossy().to_lowercase()).as_deref() {
            Some("html" | "htm") => html::render,
            Some("md" | "markdown") => markdown::render,
            _ => {
                return Err(Error::invalid(format!(
                    "{} does not say which format to write.",
                    path.display()
                ))
                .remedy("End its name with .html or .md."));
            }
        };
        replace.allow(path, |path| opening.begins(path))?;
        Ok(Self { path, render })
    }

    pub(crate) fn write(&self, document: &Document) -> Result<()> {
        write_atomically(self.path, &[&(self.render)(document)])
    }
}

impl Opening {
    fn begins(&self, path: &Path) -> bool {
        let (mut top, title) = (Vec::new(), self.title_start);
        let read = File::open(path).and_then(|file| file.take(4096).read_to_end(&mut top));
        let top = String::from_utf8_lossy(&top);
        let is_titled = top.starts_with(&format!("# {title} ")) || top.contains(&format!("<title>{title} "));
        read.is_ok() && is_titled && top.contains(self.lead_end)
    }
}
