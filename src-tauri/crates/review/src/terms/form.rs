//! One spelling for measures and conditions that mean the same, so that two queries can be compared.

use tablekeep_domain::TableName;
use tablekeep_sql::ast::BinaryOperator::{self, Divide, Minus, Multiply, Plus};
use tablekeep_sql::{ExprId, Kind, Literal, ScopeId, Test};

use crate::Review;
use crate::facts::Keys;
use crate::query::mirrored;

/// An expression's meaning, apart from which rows each of its aggregates takes.
#[derive(Clone, Default)]
pub(super) struct Form {
    pub text: String,
    /// In the order of the text.
    pub aggregates: Vec<Aggregate>,
}

#[derive(Clone)]
pub(super) struct Aggregate {
    pub call: ExprId,
    pub scope: ScopeId,
    /// Its FILTER, and the conditions of a CASE around its value.
    pub conditions: Vec<ExprId>,
}

fn leaf(text: String) -> Form {
    Form { text, aggregates: Vec::new() }
}

fn node(name: &str, parts: Vec<Form>) -> Form {
    let texts: Vec<_> = parts.iter().map(|part| part.text.as_str()).collect();
    Form {
        text: format!("{name}({})", texts.join(", ")),
        aggregates: parts.into_iter().flat_map(|part| part.aggregates).collect(),
    }
}

/// For operands whose order does not matter.
fn unordered(name: &str, mut parts: Vec<Form>) -> Form {
    parts.sort_by(|a, b| a.text.cmp(&b.text));
    if parts.len() == 1 { parts.remove(0) } else { node(name, parts) }
}

fn negation(test: Test) -> Option<Test> {
    Some(match test {
        Test::Equal => Test::NotEqual,
        Test::NotEqual => Test::Equal,
        Test::Less => Test::AtLeast,
        Test::AtMost => Test::Greater,
        Test::Greater => Test::AtMost,
        Test::AtLeast => Test::Less,
        Test::And => Test::Or,
        Test::Or => Test::And,
        _ => return None,
    })
}

impl Review<'_> {
    fn is_number(&self, value: ExprId, number: f64) -> bool {
        matches!(self.literal(value), Some(Literal::Number(text)) if text.parse() == Ok(number))
    }

    /// Past what changes no figure: a cast to a fraction, rounding a total, or a zero for no rows.
    pub(super) fn essence(&self, value: ExprId) -> ExprId {
        let value = self.origin(value);
        let expr = &self.query[value];
        let is_total = || self.parts(value).iter().any(|part| self.has_aggregate(self.origin(*part)));
        let is_wrapper = match (&expr.kind, &expr.operands[..]) {
            (Kind::Cast(to), _) => {
                ["numeric", "decimal", "real", "float", "double"].iter().any(|name| to.starts_with(name))
                    && (!to.contains('(') || is_total())
            }
            (Kind::Call(call), [_, zero]) if matches!(&*call.name, "coalesce" | "ifnull" | "nullif") => {
                self.is_number(*zero, 0.0) && is_total()
            }
            (Kind::Call(call), [_, ..]) => call.name == "round" && is_total(),
            (Kind::Subquery(inner), [_]) => self.is_grouped(*inner) && self.query[*inner].groups.is_empty(),
            _ => false,
        };
        if is_wrapper { self.essence(expr.operands[0]) } else { value }
    }

    /// The operands of a chain of two opposite operators, each with whether the second applies to it.
    fn terms_of(
        &self,
        value: ExprId,
        [keeps, turns]: [BinaryOperator; 2],
        turned: bool,
    ) -> Vec<(bool, ExprId)> {
        let value = self.essence(value);
        match (&self.query[value].kind, &self.query[value].operands[..]) {
            (Kind::Operator(op), &[left, right]) if *op == keeps || *op == turns => {
                let right = self.terms_of(right, [keeps.clone(), turns.clone()], turned != (*op == turns));
                [self.terms_of(left, [keeps, turns], turned), right].concat()
            }
            _ => vec![(turned, value)],
        }
    }

    /// The parts of a sum, each negative one marked.
    fn summands(&self, value: ExprId, counted: Option<&TableName>) -> Vec<(bool, Form)> {
        let summand =
            |(negative, value): (bool, ExprId)| match self.call(value).filter(|call| call.aggregates) {
                Some(_) => self
                    .aggregate(value, counted)
                    .into_iter()
                    .map(|(inner, form)| (inner != negative, form))
                    .collect(),
                None => vec![(negative, self.product(value, counted))],
            };
        self.terms_of(value, [Plus, Minus], false).into_iter().flat_map(summand).collect()
    }

    /// `counted` is the table whose rows a formula's `count(*)` means.
    pub(super) fn form(&self, value: ExprId, counted: Option<&TableName>) -> Form {
        let signed = |(negative, form)| if negative { node("minus", vec![form]) } else { form };
        unordered("add", self.summands(value, counted).into_iter().map(signed).collect())
    }

    fn product(&self, value: ExprId, counted: Option<&TableName>) -> Form {
        let factors = self.terms_of(value, [Multiply, Divide], false);
        if factors.len() > 1 {
            let factors = factors.into_iter().filter(|(_, factor)| !self.is_number(*factor, 1.0));
            let form = |(divides, factor)| {
                if divides {
                    node("over", vec![self.form(factor, counted)])
                } else {
                    self.form(factor, counted)
                }
            };
            return unordered("times", factors.map(form).collect());
        }
        let expr = &self.query[value];
        let all =
            |values: &[ExprId]| values.iter().map(|value| self.form(*value, counted)).collect::<Vec<_>>();
        match (&expr.kind, self.literal(value), self.query.stored_column(value)) {
            (_, Some(Literal::Number(number)), _) => {
                leaf(number.parse::<f64>().map_or(number.clone(), |number| number.to_string()))
            }
            (_, Some(literal), _) => leaf(format!("{literal:?}")),
            (_, _, Some((table, column))) => leaf(format!("{table}.{column}")),
            (Kind::Test(_), ..) => leaf(self.condition_form(value, false)),
            (Kind::Call(call), ..) if !call.windowed && expr.controls.is_empty() => {
                node(if call.name == "ifnull" { "coalesce" } else { &call.name }, all(&expr.operands))
            }
            (Kind::Case, ..) => node("case", [all(&expr.controls), all(&expr.operands)].concat()),
            (Kind::Cast(to), ..) => node(to, all(&expr.operands)),
            _ => leaf(self.print_by_table(value)),
        }
    }

    /// The table with one row for each of a scope's.
    fn finest_table(&self, scope: ScopeId) -> Option<&TableName> {
        let finest = self.finest(scope)?;
        match self.inner_scope(finest) {
            Some(inner) => self.finest_table(Some(inner).filter(|inner| self.keeps_rows(*inner))?),
            None => self.table_of(finest).map(|table| &table.name),
        }
    }

    /// A sum of a sum is several, so this gives the parts as `summands` does.
    fn aggregate(&self, value: ExprId, counted: Option<&TableName>) -> Vec<(bool, Form)> {
        let (expr, Some(call)) = (&self.query[value], self.call(value)) else { return Vec::new() };
        let is_sum = matches!(&*call.name, "sum" | "total") && !call.distinct;
        let mut conditions: Vec<_> =
            call.filter.iter().flat_map(|filter| self.chain(*filter, Test::And)).collect();
        let mut argument = expr
            .operands
            .first()
            .map(|argument| self.essence(*argument))
            .filter(|_| expr.operands.len() == 1);
        while let Some(inner) = argument.map(|argument| &self.query[argument]) {
            let adds_nothing = |otherwise: &ExprId| {
                self.literal(*otherwise) == Some(&Literal::Null) || is_sum && self.is_number(*otherwise, 0.0)
            };
            let (when, then) = match (&inner.kind, &inner.controls[..], &inner.operands[..]) {
                (Kind::Case, [when], [then, otherwise @ ..]) if otherwise.iter().all(adds_nothing) => {
                    (Some(when), then)
                }
                (Kind::Call(call), _, [when, then, otherwise])
                    if matches!(&*call.name, "if" | "iif") && adds_nothing(otherwise) =>
                {
                    (Some(when), then)
                }
                (Kind::Call(call), _, [then, otherwise])
                    if matches!(&*call.name, "coalesce" | "ifnull") && adds_nothing(otherwise) =>
                {
                    (None, then)
                }
                _ => break,
            };
            conditions.extend(when.into_iter().flat_map(|when| self.chain(*when, Test::And)));
            argument = Some(self.essence(*then));
        }
        let own = |text: String| Form {
            text,
            aggregates: vec![Aggregate { call: value, scope: expr.scope, conditions: conditions.clone() }],
        };
        let rows_of = |table: Option<&TableName>| {
            vec![(false, own(table.map_or("rows of a join".into(), |table| format!("rows of {table}"))))]
        };
        let (stored, is_count) = (argument.and_then(|argument| self.stored(argument)), call.name == "count");
        let is_one = |argument: ExprId| {
            if is_sum {
                self.is_number(argument, 1.0)
            } else {
                is_count && !call.distinct && self.literal_text(argument).is_some()
            }
        };
        match (argument, stored) {
            (None, _) if expr.operands.is_empty() => {
                rows_of(counted.or_else(|| self.finest_table(expr.scope)))
            }
            (Some(argument), _) if is_one(argument) => {
                rows_of(counted.or_else(|| self.finest_table(expr.scope)))
            }
            (_, Some(stored))
                if is_count
                    && !stored.may_be_null()
                    && (!call.distinct || stored.is_among(Keys::Declared)) =>
            {
                rows_of(Some(&stored.table.name))
            }
            // Totals of groups add up to the total.
            (Some(argument), _)
                if is_sum
                    && self.call(argument).is_some_and(|inner| {
                        inner.aggregates && !inner.distinct && matches!(&*inner.name, "sum" | "count")
                    }) =>
            {
                let mut parts = self.aggregate(argument, counted);
                for inner in parts.iter_mut().flat_map(|(_, form)| &mut form.aggregates) {
                    (inner.scope, inner.conditions) =
                        (expr.scope, [inner.conditions.clone(), conditions.clone()].concat());
                }
                parts
            }
            // With a null in one column, the sum of a difference is not the difference of the sums.
            (Some(argument), _)
                if is_sum
                    && self.query.source_columns(argument, tablekeep_sql::Reach::Figures).iter().all(
                        |(table, column)| {
                            self.facts(table)
                                .and_then(|table| table.card.column(column))
                                .is_some_and(|column| column.not_null)
                        },
                    ) =>
            {
                self.summands(argument, counted)
                    .into_iter()
                    .map(|(negative, form)| (negative, own(format!("sum({})", form.text))))
                    .collect()
            }
            _ => {
                let values: Vec<_> = argument
                    .map_or(expr.operands.clone(), |argument| vec![argument])
                    .iter()
                    .map(|value| self.form(*value, counted).text)
                    .collect();
                let name = if is_sum { "sum" } else { &call.name };
                vec![(
                    false,
                    own(format!(
                        "{name}({}{})",
                        if call.distinct { "distinct " } else { "" },
                        values.join(", ")
                    )),
                )]
            }
        }
    }

    fn compared(&self, test: Test, left: ExprId, right: ExprId) -> String {
        let (left, right) = (self.form(left, None).text, self.form(right, None).text);
        match mirrored(test).filter(|_| left > right) {
            Some(turned) => format!("{turned:?}({right}, {left})"),
            None => format!("{test:?}({left}, {right})"),
        }
    }

    /// The forms of the conditions that must all hold for this one to.
    pub(crate) fn conjunct_forms(&self, value: ExprId) -> Vec<String> {
        match self.test(self.origin(value)) {
            Some((Test::Between, &[subject, low, high])) => {
                vec![self.compared(Test::AtLeast, subject, low), self.compared(Test::AtMost, subject, high)]
            }
            Some((Test::And, sides)) => sides.iter().flat_map(|side| self.conjunct_forms(*side)).collect(),
            Some((Test::Not, &[inner])) if matches!(self.test(inner), Some((Test::Or, _))) => {
                self.chain(inner, Test::Or).iter().map(|side| self.condition_form(*side, true)).collect()
            }
            _ => vec![self.condition_form(value, false)],
        }
    }

    fn condition_form(&self, value: ExprId, negated: bool) -> String {
        let value = self.origin(value);
        let not = |text: String| if negated { format!("not({text})") } else { text };
        let Some((test, operands)) = self.test(value) else { return not(self.form(value, None).text) };
        match (if negated { negation(test) } else { Some(test) }, test, operands) {
            (_, Test::Not, &[inner]) => self.condition_form(inner, !negated),
            (Some(link @ (Test::And | Test::Or)), ..) => {
                unordered(
                    &format!("{link:?}"),
                    self.chain(value, test)
                        .iter()
                        .map(|side| leaf(self.condition_form(*side, negated)))
                        .collect(),
                )
                .text
            }
            (Some(own), _, &[left, right]) if mirrored(own).is_some() => self.compared(own, left, right),
            (_, Test::In, [subject, list @ ..]) => {
                let (link, test) =
                    if negated { (Test::And, Test::NotEqual) } else { (Test::Or, Test::Equal) };
                unordered(
                    &format!("{link:?}"),
                    list.iter().map(|item| leaf(self.compared(test, *subject, *item))).collect(),
                )
                .text
            }
            (_, Test::IsNull | Test::Between, _) => not(node(
                &format!("{test:?}"),
                operands.iter().map(|operand| self.form(*operand, None)).collect(),
            )
            .text),
            // NOT LIKE and NOT EXISTS keep their text on the NOT above.
            _ => match self
                .query
                .exprs()
                .find(|user| self.query[value].syntax.is_none() && self.query[*user].operands == [value])
            {
                Some(whole) if negated => self.print_by_table(whole),
                _ => not(self.print_by_table(value)),
            },
        }
    }
}
