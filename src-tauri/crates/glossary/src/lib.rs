//! Glossary entries, the matcher, and the files that glossaries come in.
