use tablekeep_domain::RowCount;

/// Text is cut to this many characters, on the server where it can be long.
pub const CELL_CHARS: usize = 256;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sampled {
    Rows(Sample),
    /// Nothing was read, for the reason given: a foreign table, a costly view, an unpopulated materialized view.
    StructureOnly(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sample {
    /// In the order of the listed columns.
    pub columns: Vec<Cells>,
    /// The sample is every row of the table.
    pub whole: bool,
    /// Exact when `whole`, otherwise the best estimate that costs no scan.
    pub table_rows: Option<RowCount>,
}

/// One column of a sample, in one buffer rather than a string per cell.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cells {
    text: String,
    spans: Vec<Option<(usize, usize)>>,
}

impl Cells {
    pub fn push(&mut self, cell: Option<&str>) {
        let start = self.text.len();
        self.text.push_str(cell.unwrap_or_default());
        self.spans.push(cell.map(|_| (start, self.text.len())));
    }

    pub fn len(&self) -> usize {
        self.spans.len()
    }

    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    pub(crate) fn get(&self, at: usize) -> Option<&str> {
        self.spans[at].map(|(start, end)| &self.text[start..end])
    }

    pub fn iter(&self) -> impl Iterator<Item = Option<&str>> + Clone {
        self.spans.iter().map(|span| span.map(|(start, end)| &self.text[start..end]))
    }
}

impl<'a> FromIterator<Option<&'a str>> for Cells {
    fn from_iter<I: IntoIterator<Item = Option<&'a str>>>(cells: I) -> Self {
        let mut column = Self::default();
        cells.into_iter().for_each(|cell| column.push(cell));
        column
    }
}
