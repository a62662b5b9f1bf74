//! One file for each way in which a query that runs gives a wrong number.

mod bare_column;
mod compared_as_text;
mod duplicate_rows;
mod empty_result;
mod equal_amounts;
mod extreme_of_other_rows;
pub(crate) mod fan_out;
pub(crate) mod integer_division;
mod join_keys;
mod left_join_undone;
mod left_join_unused;
mod logic_slips;
mod loose_pattern;
mod no_such_value;
mod none_counted_as_one;
mod not_equal_on_many_side;
mod not_in_over_nulls;
mod nulls_dropped;
mod outer_column;
mod periods;
mod roles_mixed;
pub(crate) mod rows_that_do_not_count;
mod shared_name;
mod snapshot_summed;
mod subquery_rows;
mod text_dates;
mod time_as_number;
mod top_rows;
mod wrong_count;
mod zeros_dropped;

use crate::{Finding, Outcome, Review};

pub(crate) async fn apply(review: &Review<'_>, outcome: Outcome<'_>) -> Vec<Finding> {
    let mut found = Vec::new();
    for scope in review.selects() {
        // A wrong join explains whatever else is wrong with its rows.
        let joins = join_keys::check(review, scope, outcome).await;
        if joins.is_empty() {
            found.extend(fan_out::check(review, scope).await);
        }
        found.extend(joins);
        found.extend(left_join_undone::check(review, scope).await);
        found.extend(not_equal_on_many_side::check(review, scope).await);
        found.extend(zeros_dropped::check(review, scope).await);
        found.extend(none_counted_as_one::check(review, scope).await);
        found.extend(left_join_unused::check(review, scope).await);
        found.extend(roles_mixed::check(review, scope).await);
        found.extend(snapshot_summed::check(review, scope).await);
        found.extend(nulls_dropped::check(review, scope).await);
        found.extend(loose_pattern::check(review, scope).await);
        found.extend(extreme_of_other_rows::check(review, scope).await);
        found.extend(equal_amounts::check(review, scope).await);
        found.extend(logic_slips::check(review, scope).await);
        found.extend(periods::check(review, scope).await);
        found.extend(bare_column::check(review, scope).await);
        found.extend(shared_name::check_groups(review, scope).await);
        found.extend(shared_name::check_filter(review, scope).await);
        found.extend(top_rows::check(review, scope, outcome).await);
    }
    found.extend(rows_that_do_not_count::check(review, outcome).await);
    found.extend(compared_as_text::check(review).await);
    found.extend(text_dates::check_functions(review).await);
    found.extend(text_dates::check_parts(review));
    found.extend(time_as_number::check(review));
    found.extend(join_keys::check_set_operations(review));
    found.extend(outer_column::check(review));
    found.extend(wrong_count::check(review, outcome));
    found.extend(equal_amounts::check_totals(review, outcome));
    found.extend(integer_division::check(review).await);
    found.extend(not_in_over_nulls::check(review, outcome).await);
    found.extend(subquery_rows::check(review).await);
    found.extend(no_such_value::check(review, outcome).await);
    if found.iter().all(|finding| finding.severity == crate::Severity::Note) {
        found.extend(duplicate_rows::check(review, outcome).await);
        found.extend(empty_result::check(review, outcome).await);
    }
    found
}
