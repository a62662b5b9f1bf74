//! Expressions. A kind that is not listed here is refused.

use sqlparser::ast::{
    self, AccessExpr, BinaryOperator, Ident, InTarget, Query, UnaryOperator, Value, ValueWithSpan,
};
use tablekeep_domain::Result;

use super::nested::misplaced_lambda;
use super::{Resolver, descend, parts};
use crate::refusal::{refused, unsupported, variable};
use crate::{ExprId, Field, Kind, Literal, Test, has};

pub fn field_name(access: &AccessExpr) -> Option<&Ident> {
    match access {
        AccessExpr::Dot(ast::Expr::Identifier(name)) => Some(name),
        _ => None,
    }
}

fn operator(op: &BinaryOperator) -> Result<Kind> {
    use BinaryOperator::*;
    Ok(Kind::Test(match op {
        And => Test::And,
        Or => Test::Or,
        Eq => Test::Equal,
        NotEq => Test::NotEqual,
        Lt => Test::Less,
        LtEq => Test::AtMost,
        Gt => Test::Greater,
        GtEq => Test::AtLeast,
        Spaceship | Xor | Regexp | Glob | Match | Is | IsNot | PGRegexMatch | PGRegexIMatch
        | PGRegexNotMatch | PGRegexNotIMatch => Test::Other,
        Arrow | LongArrow | HashArrow | HashLongArrow => return Ok(Kind::JsonField(Vec::new())),
        Assignment | PGCustomBinaryOperator(_) => return Err(unsupported(op)),
        Custom(symbol) if !has("-|- <<= >>= <% %>", symbol) => return Err(unsupported(op)),
        _ => return Ok(Kind::Operator(op.clone())),
    }))
}

fn is_negated(expr: &ast::Expr) -> bool {
    use ast::Expr::*;
    match expr {
        In { negated, .. } | Between { negated, .. } | Like { negated, .. } | ILike { negated, .. } => {
            *negated
        }
        Exists { negated, .. } => *negated,
        other => matches!(other, IsNotNull(_)),
    }
}

impl<'s> Resolver<'s, '_> {
    pub(super) fn expr(&mut self, syntax: &'s ast::Expr) -> Result<ExprId> {
        self.seen.insert(syntax);
        self.spend(0)?;
        let first_new = self.out.exprs.len();
        let mut value = descend(|| self.unnegated(syntax))?;
        if is_negated(syntax) {
            value = self.add(Kind::Test(Test::Not), vec![value]);
        }
        // A column or an output that is only named here was made before, and keeps its own syntax.
        if value.0 >= first_new {
            self.out.exprs[value.0].syntax.get_or_insert(syntax);
        }
        Ok(value)
    }

    pub(super) fn optional(&mut self, syntax: Option<&'s ast::Expr>) -> Result<Option<ExprId>> {
        syntax.map(|syntax| self.expr(syntax)).transpose()
    }

    pub(super) fn all(&mut self, exprs: impl IntoIterator<Item = &'s ast::Expr>) -> Result<Vec<ExprId>> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }

    fn unnegated(&mut self, syntax: &'s ast::Expr) -> Result<ExprId> {
        use ast::Expr::*;
        match syntax {
            Identifier(name) => self.column(std::slice::from_ref(name)),
            CompoundIdentifier(path) => self.column(path),
            CompoundFieldAccess { root, access_chain } => self.access(root, access_chain),
            QualifiedWildcard(name, _) => Ok(self.whole_row(&parts(name)?)),
            Nested(inner) => self.expr(inner),
            Function(function) => self.call(function),
            Subquery(query) => self.subquery(query),
            Exists { subquery, .. } => {
                self.subquery(subquery).map(|rows| self.add(Kind::Test(Test::Exists), vec![rows]))
            }
            In { expr, target: InTarget::Subquery(query), .. } => {
                let operands = vec![self.expr(expr)?, self.subquery(query)?];
                Ok(self.add(Kind::Test(Test::In), operands))
            }
            Case { operand, conditions, else_result, .. } => {
                self.case(operand.as_deref(), conditions, else_result.as_deref())
            }
            MatchAgainst { columns, .. } => {
                let columns =
                    columns.iter().map(|column| self.column(&parts(column)?)).collect::<Result<_>>()?;
                Ok(self.add(Kind::Test(Test::Other), columns))
            }
            _ => {
                let (kind, operands) = self.parts_of(syntax)?;
                let operands = self.all(operands)?;
                Ok(match kind {
                    Kind::JsonField(_) => self.json_field(operands.clone(), &operands[1..]),
                    kind => self.add(kind, operands),
                })
            }
        }
    }

    /// The expressions that are no more than their kind and their operands.
    fn parts_of(&mut self, syntax: &'s ast::Expr) -> Result<(Kind, Vec<&'s ast::Expr>)> {
        use ast::Expr::*;
        let test = |test| Kind::Test(test);
        let with = |first: &[&'s ast::Expr], optional: &[&'s Option<Box<ast::Expr>>]| {
            first
                .iter()
                .copied()
                .chain(optional.iter().filter_map(|expr| expr.as_deref()))
                .collect::<Vec<_>>()
        };
        Ok(match syntax {
            Value(value) => (self.literal(value)?, vec![]),
            TypedString(typed) => {
                self.out.types.push(typed.data_type.to_string());
                (self.literal(&typed.value)?, vec![])
            }
            UnaryOp { op: UnaryOperator::Minus, expr }
                if let Value(ValueWithSpan { value: ast::Value::Number(number, _), .. }) = &**expr =>
            {
                self.seen.insert(&**expr);
                (Kind::Literal(Literal::Number(format!("-{number}"))), vec![])
            }
            UnaryOp { op: UnaryOperator::Not, expr } => (test(Test::Not), vec![expr]),
            BinaryOp { left, op, right } => (operator(op)?, vec![left, right]),
            In { expr, target: InTarget::List(list), .. } => {
                (test(Test::In), [&**expr].into_iter().chain(list).collect())
            }
            In { .. } => {
                return Err(refused("IN without parentheses", "Write IN (SELECT column FROM name)."));
            }
            AnyOp { left, compare_op, right, .. } | AllOp { left, compare_op, right } => {
                operator(compare_op)?;
                (test(Test::Other), vec![left, right])
            }
            Cast { expr, data_type, .. } | Convert { expr, data_type: Some(data_type), .. } => {
                self.out.types.push(data_type.to_string());
                (Kind::Cast(data_type.to_string().to_lowercase()), vec![expr])
            }
            Prefixed { value, .. } if self.dialect.text.charset_introducers => (Kind::Other, vec![value]),
            IsNull(expr) | IsNotNull(expr) => (test(Test::IsNull), vec![expr]),
            Between { expr, low, high, .. } => (test(Test::Between), vec![expr, low, high]),
            Like { expr, pattern, escape_char, .. } | ILike { expr, pattern, escape_char, .. } => {
                (test(Test::Like), with(&[expr, pattern], &[escape_char]))
            }
            SimilarTo { expr, pattern, escape_char, .. } => {
                (test(Test::Other), with(&[expr, pattern], &[escape_char]))
            }
            IsFalse(expr)
            | IsNotFalse(expr)
            | IsTrue(expr)
            | IsNotTrue(expr)
            | IsUnknown(expr)
            | IsNotUnknown(expr)
            | IsJson { expr, .. }
            | IsNormalized { expr, .. } => (test(Test::Other), vec![expr]),
            IsDistinctFrom(left, right)
            | IsNotDistinctFrom(left, right)
            | RLike { expr: left, pattern: right, .. }
            | MemberOf(ast::MemberOf { value: left, array: right }) => (test(Test::Other), vec![left, right]),
            UnaryOp { expr, .. }
            | Convert { expr, .. }
            | Extract { expr, .. }
            | Ceil { expr, .. }
            | Floor { expr, .. }
            | Collate { expr, .. }
            | Interval(ast::Interval { value: expr, .. }) => (Kind::Other, vec![expr]),
            AtTimeZone { timestamp: left, time_zone: right } | Position { expr: left, r#in: right } => {
                (Kind::Other, vec![left, right])
            }
            Substring { expr, substring_from, substring_for, .. } => {
                (Kind::Other, with(&[expr], &[substring_from, substring_for]))
            }
            Trim { expr, trim_what, trim_characters, .. } => {
                let operands =
                    with(&[expr], &[trim_what]).into_iter().chain(trim_characters.iter().flatten());
                (Kind::Other, operands.collect())
            }
            Overlay { expr, overlay_what, overlay_from, overlay_for } => {
                (Kind::Other, with(&[expr, overlay_what, overlay_from], &[overlay_for]))
            }
            GroupingSets(sets) | Cube(sets) | Rollup(sets) => (Kind::Other, sets.iter().flatten().collect()),
            Tuple(items) | Array(ast::Array { elem: items, .. }) => (Kind::Other, items.iter().collect()),
            Dictionary(fields) => (Kind::Other, fields.iter().map(|field| &*field.value).collect()),
            Map(map) => {
                (Kind::Other, map.entries.iter().flat_map(|entry| [&*entry.key, &*entry.value]).collect())
            }
            Lambda(_) => return Err(misplaced_lambda()),
            _ => return Err(unsupported(syntax)),
        })
    }

    fn literal(&self, literal: &ValueWithSpan) -> Result<Kind> {
        Ok(Kind::Literal(match &literal.value {
            Value::Placeholder(_) => return Err(variable()),
            Value::SingleQuotedString(text)
                if self.out.statement.was_double_quoted(literal.span)
                    && !self.find_columns(&[], &Ident::new(text)).is_empty() =>
            {
                let what = format!("\"{text}\", which is a column or a text depending on the SQL mode,");
                return Err(refused(what, "Put a name in backticks and a text in single quotes."));
            }
            Value::SingleQuotedString(text)
            | Value::NationalStringLiteral(text)
            | Value::EscapedStringLiteral(text) => Literal::Text(text.clone()),
            Value::Number(number, _) => Literal::Number(number.clone()),
            Value::Boolean(value) => Literal::Boolean(*value),
            Value::Null => Literal::Null,
            _ => return Ok(Kind::Other),
        }))
    }

    pub(super) fn subquery(&mut self, query: &'s Query) -> Result<ExprId> {
        if !self.parameters.is_empty() {
            return Err(refused("A subquery in a lambda", "Compute it first, in a CTE or a join."));
        }
        let scope = self.query(query, None)?;
        let outputs = self.out[scope].outputs.iter().map(|field| field.value).collect();
        Ok(self.add(Kind::Subquery(scope), outputs))
    }

    fn case(
        &mut self,
        operand: Option<&'s ast::Expr>,
        whens: &'s [ast::CaseWhen],
        otherwise: Option<&'s ast::Expr>,
    ) -> Result<ExprId> {
        let operand = self.optional(operand)?;
        let mut conditions = self.all(whens.iter().map(|when| &when.condition))?;
        if let Some(operand) = operand {
            conditions
                .iter_mut()
                .for_each(|when| *when = self.add(Kind::Test(Test::Equal), vec![operand, *when]));
        }
        let results = self.all(whens.iter().map(|when| &when.result).chain(otherwise))?;
        let case = self.add(Kind::Case, results);
        self.out.exprs[case.0].controls = conditions;
        Ok(case)
    }

    /// Its keys are the strings written anywhere in `paths`.
    pub(super) fn json_field(&mut self, operands: Vec<ExprId>, paths: &[ExprId]) -> ExprId {
        let (mut keys, mut due) = (Vec::new(), paths.to_vec());
        while let Some(path) = due.pop() {
            self.steps += 1;
            match &self.out[path].kind {
                Kind::Literal(Literal::Text(key)) => keys.push(key.clone()),
                Kind::Column(..) | Kind::Either | Kind::Subquery(_) | Kind::JsonField(_) => {}
                _ if self.steps > super::MAX_STEPS => {}
                _ => due.extend(&self.out[path].operands),
            }
        }
        self.add(Kind::JsonField(keys), operands)
    }

    /// PostgreSQL reads `(x).name` as a call of any function `name`, so a field must be a known column.
    fn access(&mut self, root: &'s ast::Expr, chain: &'s [AccessExpr]) -> Result<ExprId> {
        let names: Vec<_> = chain.iter().map_while(field_name).cloned().collect();
        let whole = match (root, &names[..]) {
            (ast::Expr::Identifier(first), _) => {
                self.seen.insert(root);
                self.column(&[std::slice::from_ref(first), &names].concat())?
            }
            _ if names.is_empty() || self.dialect.extensions.nested_fields => {
                let whole = self.expr(root)?;
                return self.parts_within(whole, chain);
            }
            (_, [name]) => {
                let name = Some(self.dialect.fold(name));
                let fields = self.fields_of(root).map_err(|_| self.refused_field())?;
                fields.iter().find(|field| field.name == name).ok_or_else(|| self.refused_field())?.value
            }
            _ => return Err(self.refused_field()),
        };
        let (named, rest) = chain.split_at(names.len());
        for access in named {
            if let AccessExpr::Dot(name) = access {
                self.seen.insert(name);
            }
        }
        self.parts_within(whole, rest)
    }

    /// The fields of `(value).*`, where the value is a call whose columns are known.
    pub(super) fn fields_of(&mut self, value: &'s ast::Expr) -> Result<Vec<Field>> {
        let call = self.expr(value)?;
        let name = match value {
            ast::Expr::Nested(inner) if let ast::Expr::Function(function) = &**inner => {
                Some(self.name_call(&function.name, false)?.name)
            }
            _ => None,
        };
        let fields = name.and_then(|name| self.known_fields(&name, call));
        fields.ok_or_else(|| refused("(value).*", "Write alias.*, or call the function in the FROM clause."))
    }
}
