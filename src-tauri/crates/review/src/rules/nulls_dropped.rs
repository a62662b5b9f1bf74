//! `<>`, `NOT IN` and `NOT LIKE` also drop the rows that have no value.
//!
//! `WHERE reason <> 'fraud'` leaves out every order with no reason. So does `NOT is_deleted`, where a null
//! marks a live row.

use tablekeep_domain::FilterKind;
use tablekeep_sql::{ExprId, Literal, ScopeId, Test, ast};

use crate::facts::Stored;
use crate::probe::{Suspicion, where_all};
use crate::{Finding, FindingKind, Review, Severity};

/// The deletion flag that a condition asks to be unset, where some live rows have a null in it.
fn unset_flag(review: &Review, condition: ExprId) -> Option<ExprId> {
    let expr = &review.query[condition];
    let (flag, literal) = match (review.test(condition), expr.syntax) {
        (_, Some(ast::Expr::IsFalse(_))) | (Some((Test::Not, _)), _) => (*expr.operands.first()?, None),
        _ => review
            .comparison(condition)
            .filter(|(_, test, _)| *test == Test::Equal)
            .map(|(flag, _, literal)| (flag, Some(literal)))?,
    };
    let stored = review.stored(flag)?;
    let filter =
        stored.table.card.row_facts.filters.iter().find(|filter| filter.column == stored.column.name)?;
    let keeps = |literal: ExprId| {
        review.literal(literal) == Some(&Literal::Boolean(false))
            || review.literal_text(literal).is_some_and(|text| filter.values.iter().any(|own| own == text))
    };
    (filter.kind == FilterKind::SoftDelete && filter.null && literal.is_none_or(keeps)).then_some(flag)
}

/// The column whose nulls a condition drops, where nothing shows that they are meant to go.
fn dropped<'a>(review: &Review<'a>, scope: ScopeId, condition: ExprId) -> Option<(ExprId, Stored<'a>)> {
    let (value, literals) =
        review.exclusion(condition).or_else(|| Some((unset_flag(review, condition)?, Vec::new())))?;
    let column = review.in_own_case(value);
    let stored = review.stored(column).filter(Stored::may_be_null)?;
    // `<> ''` and `<> 0` ask for rows that have something.
    let is_nothing = |literal: &ExprId| match review.literal(*literal) {
        Some(Literal::Text(text)) => text.trim().is_empty(),
        Some(Literal::Number(number)) => number.parse() == Ok(0.0),
        other => other == Some(&Literal::Null),
    };
    let mut others = review
        .requirements(scope)
        .into_iter()
        .filter(|other| *other != condition && review.exclusion(*other).is_none());
    let is_meant =
        literals.iter().any(is_nothing) || others.any(|other| review.columns_in(other).contains(&column));
    let aggregates = &review.query[scope].aggregates;
    let are_ignored_anyway =
        !aggregates.is_empty() && aggregates.iter().all(|call| review.query[*call].operands == [column]);
    // An outer join's missing rows are another rule's.
    let may_be_absent = review.may_be_absent(review.relation_of(column)?);
    (!is_meant && !are_ignored_anyway && !may_be_absent).then_some((column, stored))
}

pub(crate) async fn check(review: &Review<'_>, scope: ScopeId) -> Vec<Finding> {
    let (own, filters, mut found) = (&review.query[scope], review.filters(scope), Vec::new());
    let mut seen = Vec::new();
    for &condition in &filters {
        let Some((column, stored)) = dropped(review, scope, condition).filter(|(own, _)| !seen.contains(own))
        else {
            continue;
        };
        seen.push(column);
        let others = filters.iter().filter(|other| !review.columns_in(**other).contains(&column));
        let mut conditions: Vec<_> = others.map(|other| review.sql(*other)).collect();
        conditions.push(format!("{} IS NULL", review.sql(column)));
        // A row changes a figure only if some aggregate takes a value from it.
        let taken = own.aggregates.iter().map(|call| review.query[*call].operands.first());
        let taken: Option<Vec<_>> =
            taken.map(|value| Some(format!("({}) IS NOT NULL", review.sql(*value?)))).collect();
        conditions.extend(taken.filter(|taken| !taken.is_empty()).map(|taken| taken.join(" OR ")));
        let sql =
            format!("SELECT count(*) FROM {}{}", review.tables_with(scope, &[]), where_all(&conditions));
        let is_totalled =
            [scope, review.query.root].iter().any(|own| !review.query[*own].aggregates.is_empty());
        let is_own_group = own.groups.iter().any(|key| review.in_own_case(*key) == column);
        let severity = if is_totalled && !is_own_group { Severity::Warning } else { Severity::Note };
        let message = |which: &str| {
            format!(
                "{0} also drops {which} in which {1} is null. To keep them, write ({0} OR {1} IS NULL). \
                 If they should go, add {1} IS NOT NULL.",
                review.shown(condition),
                review.shown(column)
            )
        };
        let answer = review.ask_in(Suspicion::strong_if(stored.has_nulls()), scope, sql).await;
        let finding = answer.touched_rows(FindingKind::NullsDropped, severity, message);
        found.extend(finding.map(|finding| finding.doubting(review.conjunct_forms(condition))));
    }
    found
}
