//! Muon (Jordan and others, 2024): a matrix moves by its momentum with all singular values made
//! alike, so rare directions learn as fast as common ones.

use tch::{Kind, Tensor};

pub const MOMENTUM: f64 = 0.95;

/// A polynomial that, applied five times, takes most of 0 to 1 to near 1.
const POLYNOMIAL: [f64; 3] = [3.4445, -4.775, 2.0315];

/// Whether a parameter is one of the matrices inside an encoder trained from scratch.
pub fn suits(name: &str, parameter: &Tensor) -> bool {
    (name.starts_with("layers.") || name.starts_with("model.layers.")) && parameter.dim() == 2
}

/// The step for a direction, about as long as Adam's would be, so that one learning rate does for
/// both. `kind` is the precision to work in.
pub fn step(direction: &Tensor, kind: Kind) -> Tensor {
    let (rows, columns) = direction.size2().expect("Muon moves matrices");
    let widen = |x: Tensor| if rows > columns { x.tr() } else { x };
    let mut x = widen((direction / (direction.norm() + 1e-7)).to_kind(kind));
    for _ in 0..5 {
        let gram = x.mm(&x.tr());
        x = (&gram * POLYNOMIAL[1] + gram.mm(&gram) * POLYNOMIAL[2]).mm(&x) + x * POLYNOMIAL[0];
    }
    widen(x).to_kind(Kind::Float) * (0.2 * (rows.max(columns) as f64).sqrt())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_keeps_the_directions_and_evens_out_their_lengths() {
        let direction = Tensor::from_slice(&[10.0_f32, 0.0, 0.0, -0.5, 0.0, 0.0]).view([3, 2]);
        let step = step(&direction, Kind::Float) / (0.2 * 3.0_f64.sqrt());
        let step = Vec::<f32>::try_from(step.flatten(0, 1)).unwrap();
        assert!((0.6..1.3).contains(&step[0]) && (0.6..1.3).contains(&-step[3]), "{step:?}");
        assert_eq!([step[1], step[2], step[4], step[5]], [0.0; 4]);
    }
}
