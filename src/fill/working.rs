//! A result as a value whose source shows the working.

use crate::{
    facts::{Making, Value},
    values::{Operation, Setting, Worked},
};

/// No reading of an ambiguous input is surer than this, so that none is filled in.
pub const AMBIGUOUS: f64 = 0.4;

pub fn values(worked: Worked, working: &str, inputs: &[Value]) -> Vec<Value> {
    let value = |text| {
        let value = Value::made(text, Making::Derived(working.to_owned()), inputs.to_vec());
        Value {
            confidence: value.confidence.min(if worked.is_sure { 1.0 } else { AMBIGUOUS }),
            ..value
        }
    };
    worked.texts.into_iter().map(value).collect()
}

/// The result, or each that the operands allow.
pub fn calculated(operation: Operation, inputs: &[Value], setting: Setting) -> Vec<Value> {
    let texts = Vec::from_iter(inputs.iter().map(|it| it.text.as_str()));
    let working = texts.join(operation.sign()).replace("+ -", "− ");
    let working =
        if operation == Operation::Count { format!("count of {working}") } else { working };
    operation.apply(&texts, setting).map_or(Vec::new(), |worked| values(worked, &working, inputs))
}
