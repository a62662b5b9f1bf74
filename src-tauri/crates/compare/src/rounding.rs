//! Whether a query rounds. Without that, 12 beside 12.3 is another number.

use std::ops::ControlFlow;

use tablekeep_sql::ast::{DataType, ExactNumberInfo, Expr, FunctionArguments, visit_expressions};
use tablekeep_sql::{Statement, with_deep_stack};

/// The decimal places of each `ROUND` and each cast to a decimal type.
pub fn rounded_places(statement: &Statement) -> Vec<i32> {
    let mut places = Vec::new();
    let _ = with_deep_stack(|| {
        visit_expressions(statement.query(), |expr| {
            places.extend(places_of(expr));
            ControlFlow::<()>::Continue(())
        })
    });
    places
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
