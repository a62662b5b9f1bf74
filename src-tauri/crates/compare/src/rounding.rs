//! Whether a query rounds. Without that, 12 beside 12.3 is another number.

use std::ops::ControlFlow;

use tablekeep_sql::ast::{DataType, ExactNumberInfo, Expr, FunctionArguments, SelectItem, Visit, Visitor};
use tablekeep_sql::{Statement, with_deep_stack};

/// For each of the result's columns, the decimal places of each `ROUND` and cast to a decimal type that may make it.
pub fn rounded_places(statement: &Statement, width: usize) -> Vec<Vec<i32>> {
    with_deep_stack(|| {
        let query = statement.query();
        let is_one_column =
            |item: &SelectItem| matches!(item, SelectItem::UnnamedExpr(_) | SelectItem::ExprWithAlias { .. });
        match query
            .body
            .as_select()
            .filter(|own| own.projection.len() == width && own.projection.iter().all(is_one_column))
        {
            Some(select) => {
                let below = [places_in(&query.with), places_in(&select.from)].concat();
                select.projection.iter().map(|item| [places_in(item), below.clone()].concat()).collect()
            }
            None => vec![places_in(query); width],
        }
    })
}

/// One type for every part, since each visitor compiles the whole grammar again.
struct Places(Vec<i32>);

impl Visitor for Places {
    type Break = ();

    fn pre_visit_expr(&mut self, expr: &Expr) -> ControlFlow<()> {
        self.0.extend(places_of(expr));
        ControlFlow::Continue(())
    }
}

fn places_in(part: &impl Visit) -> Vec<i32> {
    let mut places = Places(Vec::new());
    let _ = part.visit(&mut places);
    places.0
}

fn places_of(expr: &Expr) -> Option<i32> {
    match expr {
        Expr::Function(call) if call.name.0.last()?.as_ident()?.value.eq_ignore_ascii_case("round") => {
            let FunctionArguments::List(list) = &call.args else { return None };
            list.args.get(1).map_or(Some(0), |places| places.to_string().parse().ok())
        }
        Expr::Cast { data_type: DataType::Numeric(size) | DataType::Decimal(size), .. } => match size {
            ExactNumberInfo::PrecisionAndScale(_, places) => i32::try_from(*places).ok(),
            ExactNumberInfo::Precision(_) => Some(0),
            ExactNumberInfo::None => None,
        },
        _ => None,
    }
}
