//! Calls of functions, aggregates and window functions.

use sqlparser::ast::{
    self, DuplicateTreatment, FunctionArg, FunctionArgExpr, FunctionArgOperator, FunctionArgumentClause,
    FunctionArguments, ObjectName, WindowFrameBound, WindowSpec, WindowType,
};
use tablekeep_domain::Result;

use super::{Resolver, dotted, parts};
use crate::refusal::unsupported;
use crate::{Call, ExprId, Kind, has};

const AGGREGATES: &str = "count sum total avg min max stddev std stddev_pop stddev_samp variance var_pop var_samp \
    corr covar_pop covar_samp median mode percentile percentile_cont percentile_disc any_value bit_and bit_or bit_xor \
    bool_and bool_or every group_concat json_arrayagg json_objectagg json_group_array json_group_object \
    approx_count_distinct approx_distinct approx_quantile approx_percentile approx_top_k approx_most_frequent \
    arbitrary count_if countif count_star entropy favg fsum kahan_sum first last list listagg geomean geometric_mean \
    histogram kurtosis kurtosis_pop skewness sem mad product quantile quantile_cont quantile_disc wavg weighted_avg";
/// Aggregates whose second argument only chooses the row.
const CHOOSERS: &str = "arg_max arg_min arg_max_null arg_min_null argmax argmin max_by min_by";

fn is_aggregate(name: &str, arguments: usize) -> bool {
    // With several arguments, SQLite's `max` is the greatest of them.
    (has(AGGREGATES, name) || has(CHOOSERS, name) || name.ends_with("_agg") || name.starts_with("regr_"))
        && !(has("min max", name) && arguments > 1)
}

fn is_positional(function: &ast::Function) -> bool {
    matches!(&function.args, FunctionArguments::List(list) if list.args.iter().all(|one| matches!(one, FunctionArg::Unnamed(_))))
}

fn takes_json_path(function: &str) -> bool {
    function.starts_with("json")
        && ["extract", "value", "query", "each", "tree"].iter().any(|part| function.contains(part))
        || has("struct_extract union_extract map_extract map_extract_value element_at", function)
}

impl<'s> Resolver<'s, '_> {
    pub(super) fn name_call(&self, name: &ObjectName, in_from: bool) -> Result<Call> {
        let (rules, path) = (&self.dialect.functions, parts(name)?);
        let (own, qualifier) = path.split_last().ok_or_else(|| unsupported(name))?;
        let name = self.dialect.fold(own);
        let is_ours = match qualifier {
            [] => own.quote_style.is_none() || !rules.quoted_may_be_stored,
            [schema] => rules.schema == Some(&self.dialect.fold(schema)),
            _ => false,
        };
        let harmless = if in_from { rules.harmless_in_from } else { rules.harmless };
        let built_in = is_ours && harmless.iter().any(|list| has(list, &name));
        Ok(Call {
            name,
            written: dotted(&path),
            built_in,
            distinct: false,
            aggregates: false,
            windowed: false,
            filter: None,
        })
    }

    pub(super) fn call(&mut self, function: &'s ast::Function) -> Result<ExprId> {
        let mut call = self.name_call(&function.name, false)?;
        self.refuse_call_on_a_value(&parts(&function.name)?)?;
        // FILTER, OVER and ORDER BY only choose and order the values; WITHIN GROUP supplies them.
        let (mut operands, mut controls) = (Vec::new(), Vec::new());
        match &function.args {
            FunctionArguments::None => {}
            FunctionArguments::Subquery(query) => operands.push(self.subquery(query)?),
            FunctionArguments::List(list) => {
                call.distinct = list.duplicate_treatment == Some(DuplicateTreatment::Distinct);
                operands = self.arguments_of(&call.name, &list.args)?;
                for clause in &list.clauses {
                    match clause {
                        FunctionArgumentClause::OrderBy(keys) => {
                            controls.extend(self.all(keys.iter().map(|key| &key.expr))?)
                        }
                        FunctionArgumentClause::Limit(rows) => controls.push(self.expr(rows)?),
                        FunctionArgumentClause::JsonReturningClause(to) => {
                            self.out.types.push(to.data_type.to_string())
                        }
                        _ => {}
                    }
                }
            }
        }
        call.windowed = function.over.is_some();
        call.aggregates = !call.windowed && is_aggregate(&call.name, operands.len());
        operands.extend(self.all(function.within_group.iter().map(|key| &key.expr))?);
        call.filter = self.optional(function.filter.as_deref())?;
        controls.extend(call.filter);
        if let Some(WindowType::WindowSpec(window)) = &function.over {
            controls.extend(self.window(window)?);
        }
        if call.built_in && has(CHOOSERS, &call.name) && operands.len() > 1 && is_positional(function) {
            controls.push(operands.remove(1));
        }
        let spreads = self.dialect.extensions.unnest_spreads_structs && call.name == "unnest";
        let value = self.add_call(call, operands, controls);
        self.out.spreads.extend(spreads.then_some(value));
        Ok(value)
    }

    pub(super) fn add_call(&mut self, call: Call, operands: Vec<ExprId>, controls: Vec<ExprId>) -> ExprId {
        let paths = takes_json_path(&call.name).then(|| operands.get(1..).unwrap_or_default().to_vec());
        let aggregates = call.aggregates;
        let value = self.add(Kind::Call(call), operands);
        self.out.exprs[value.0].controls = controls;
        if aggregates {
            self.scope().aggregates.push(value);
        }
        paths.filter(|paths| !paths.is_empty()).map_or(value, |paths| self.json_field(vec![value], &paths))
    }

    pub(super) fn arguments(&mut self, arguments: &'s [FunctionArg]) -> Result<Vec<ExprId>> {
        use FunctionArgOperator::{Assignment, RightArrow};
        let mut values = Vec::new();
        for argument in arguments {
            match argument {
                FunctionArg::ExprNamed {
                    name: name @ ast::Expr::Identifier(_),
                    operator: RightArrow | Assignment,
                    ..
                } => {
                    self.seen.insert(name);
                }
                // A key, as in `json_object(key VALUE value)`.
                FunctionArg::ExprNamed { name, .. } => values.push(self.expr(name)?),
                FunctionArg::Named { .. } | FunctionArg::Unnamed(_) => {}
            }
            let (FunctionArg::Named { arg, .. }
            | FunctionArg::ExprNamed { arg, .. }
            | FunctionArg::Unnamed(arg)) = argument;
            match arg {
                FunctionArgExpr::Expr(value) => values.push(self.expr(value)?),
                FunctionArgExpr::QualifiedWildcard(name) => values.push(self.whole_row(&parts(name)?)),
                FunctionArgExpr::Wildcard => {}
                FunctionArgExpr::WildcardWithOptions(_) => return Err(unsupported(argument)),
            }
        }
        Ok(values)
    }

    pub(super) fn window(&mut self, window: &'s WindowSpec) -> Result<Vec<ExprId>> {
        let bounds =
            window.window_frame.iter().flat_map(|frame| [Some(&frame.start_bound), frame.end_bound.as_ref()]);
        let distances = bounds.flatten().filter_map(|bound| match bound {
            WindowFrameBound::Preceding(rows) | WindowFrameBound::Following(rows) => rows.as_deref(),
            WindowFrameBound::CurrentRow => None,
        });
        self.all(
            window.partition_by.iter().chain(window.order_by.iter().map(|key| &key.expr)).chain(distances),
        )
    }
}
