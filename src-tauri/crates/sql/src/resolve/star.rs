//! The columns of `*`, less those that it excludes, and with those that it replaces or renames.

use sqlparser::ast::{ExcludeSelectItem, Ident, RenameSelectItem, WildcardAdditionalOptions};
use tablekeep_domain::{Error, Result};

use super::{Resolver, dotted, parts};
use crate::Field;
use crate::refusal::{refused, unsupported};

impl<'s> Resolver<'s, '_> {
    pub(super) fn qualified_star(
        &mut self,
        qualifier: &[Ident],
        options: &'s WildcardAdditionalOptions,
    ) -> Result<Vec<Field>> {
        if self.dialect.extensions.nested_fields
            && let Some((column, table)) = qualifier.split_last()
            && !self.find_relation(qualifier).is_some_and(|found| self.frame().relations.contains(&found))
            && !self.find_columns(table, column).is_empty()
        {
            return Err(refused(
                format!("{}.*", dotted(qualifier)),
                "Name the fields, or select the whole value.",
            ));
        }
        let fields = self.row(qualifier);
        self.star(fields, options)
    }

    pub(super) fn star(
        &mut self,
        mut fields: Vec<Field>,
        options: &'s WildcardAdditionalOptions,
    ) -> Result<Vec<Field>> {
        if options.opt_ilike.is_some() || options.opt_except.is_some() || options.opt_alias.is_some() {
            return Err(unsupported(format!("*{options}")));
        }
        let excluded = match &options.opt_exclude {
            Some(ExcludeSelectItem::Single(name)) => std::slice::from_ref(name),
            Some(ExcludeSelectItem::Multiple(names)) => &names[..],
            None => &[][..],
        };
        for name in excluded {
            let path = parts(name)?;
            let places = self.places_of(&fields, &path)?;
            places.into_iter().rev().for_each(|at| drop(fields.remove(at)));
        }
        for replaced in options.opt_replace.iter().flat_map(|replace| &replace.items) {
            let value = self.expr(&replaced.expr)?;
            if let Some(at) = self.only_place_of(&fields, &replaced.column_name)? {
                fields[at].value = value;
            }
        }
        let renamed = match &options.opt_rename {
            Some(RenameSelectItem::Single(one)) => std::slice::from_ref(one),
            Some(RenameSelectItem::Multiple(several)) => &several[..],
            None => &[][..],
        };
        // All at once, since two columns may change names.
        let former = fields.clone();
        for rename in renamed {
            if let Some(at) = self.only_place_of(&former, &rename.ident)? {
                (fields[at].name, fields[at].guessed) = (Some(self.dialect.fold(&rename.alias)), false);
            }
        }
        fields.iter().for_each(|field| self.mention(field.value));
        Ok(fields)
    }

    fn places_of(&mut self, fields: &[Field], path: &[Ident]) -> Result<Vec<usize>> {
        self.spend(1 + fields.len() / 8)?;
        let Some((column, qualifier)) = path.split_last() else { return Ok(Vec::new()) };
        let (name, qualified) = (Some(self.dialect.fold(column)), self.find_columns(qualifier, column));
        let is_meant =
            |field: &Field| field.name == name && (qualifier.is_empty() || qualified.contains(&field.value));
        let places: Vec<_> = (0..fields.len()).filter(|at| is_meant(&fields[*at])).collect();
        if places.is_empty() {
            self.note_mistake(|_| {
                Error::not_found(format!("There is no column named \"{}\" among those of *.", dotted(path)))
                    .remedy("Check its spelling. A column that USING shares takes no table's name.")
            });
        }
        Ok(places)
    }

    fn only_place_of(&mut self, fields: &[Field], name: &Ident) -> Result<Option<usize>> {
        match self.places_of(fields, std::slice::from_ref(name))?[..] {
            [] => Ok(None),
            [only] => Ok(Some(only)),
            _ => Err(refused(
                format!("Replacing or renaming {name}, which several tables have,"),
                "Write alias.* for each table.",
            )),
        }
    }
}
