//! The frozen ModernBERT, with low-rank adapters. A writer's apply to the tokens inside gaps alone,
//! and the reader's to all.
//!
//! Tokens of all passages lie in one flat matrix `[T, D]`, so the large products waste nothing on
//! padding; only attention goes passage by passage.

use std::{collections::HashMap, ops::Range};

use anyhow::Result;
use lacuna::blm::{Packing, Token, View};
use lacuna_onnx::{Encoder, EncoderConfig};
use tch::{Device, Kind, Tensor};

use super::{Parameters, indices, to_tensor};

const EMBEDDINGS: &str = "model.embeddings.tok_embeddings";
const MATRICES: [&str; 4] = ["attn.Wqkv", "attn.Wo", "mlp.Wi", "mlp.Wo"];

pub struct ModernBert {
    config: EncoderConfig,
    device: Device,
    frozen: HashMap<String, Tensor>,
    embeddings: Tensor,
}

/// One passage and the states of its gaps.
pub struct Passage {
    pub context: Vec<Token>,
    pub packing: Packing,
}

/// A layer's keys and values for the contexts, each `[H, T, d]`.
type Cache = (Tensor, Tensor);

impl ModernBert {
    pub fn new(encoder: &Encoder, device: Device, kind: Kind) -> Result<Self> {
        let config = encoder.config.clone();
        let mut names = ["model.embeddings.norm", "model.final_norm", "head.dense", "head.norm"]
            .map(String::from)
            .to_vec();
        for layer in 0..config.num_hidden_layers {
            let norms = ["mlp_norm"].into_iter().chain((layer > 0).then_some("attn_norm"));
            names.extend(norms.chain(MATRICES).map(|name| format!("model.layers.{layer}.{name}")));
        }
        let load = |name: &str| encoder.tensor(name).map(|weights| to_tensor(&weights).to(device));
        let embeddings = load(&format!("{EMBEDDINGS}.weight"))?;
        let mut frozen = HashMap::from([
            (EMBEDDINGS.to_owned(), embeddings.to_kind(kind)),
            ("decoder.bias".to_owned(), load("decoder.bias")?),
        ]);
        for name in names {
            let tensor = load(&format!("{name}.weight"))?;
            frozen.insert(name, if tensor.dim() == 2 { tensor.to_kind(kind) } else { tensor });
        }
        Ok(Self { config, device, frozen, embeddings })
    }

    /// Adds an adapter to each matrix of some layers.
    pub fn add_adapters(&self, parameters: &mut Parameters, rank: usize, layers: Range<usize>) {
        for layer in layers {
            for name in MATRICES {
                self.add_adapter(parameters, rank, &format!("model.layers.{layer}.{name}"));
            }
        }
    }

    /// It starts as no change.
    pub fn add_adapter(&self, parameters: &mut Parameters, rank: usize, name: &str) {
        let size = self.frozen[name].size();
        let (outputs, inputs) = (size[0] as usize, size[1] as usize);
        let deviation = (3.0 * inputs as f64).powf(-0.5);
        parameters.normal(&format!("{name}.down"), &[rank, inputs], deviation);
        parameters.constant(&format!("{name}.up"), &[outputs, rank], 0.0);
    }

    /// For the reader: the vectors `[T, D]` of one text, and the scores `[B, T, heads]` with which
    /// its `masks` attend in the watched layers.
    pub fn read_window(
        &self,
        tokens: &[Token],
        masks: &Tensor,
        adapters: &Parameters,
    ) -> (Tensor, Tensor) {
        let (layers, watched) = (self.config.reader_layers(), self.config.watched_layers());
        let rotations = self.rotations(0..tokens.len() as i32);
        let local_mask = self.local_mask(tokens.len() as i64);
        let (mut x, mut attention) = (self.embed(tokens.iter()), Vec::new());
        for layer in 0..layers {
            let global = self.config.is_global(layer);
            let [queries, keys, values] = self.project(layer, &x, Some(adapters));
            let rotation = &rotations[usize::from(global)];
            let (queries, keys) = (rotation.turn(&queries), rotation.turn(&keys));
            if watched.contains(&layer) {
                attention.push(queries.index_select(1, masks).bmm(&keys.transpose(1, 2)));
            }
            let [queries, keys, values] = [queries, keys, values].map(|it| it.unsqueeze(0));
            let mask = (!global).then_some(&local_mask);
            let mixed = Tensor::scaled_dot_product_attention(
                &queries, &keys, &values, mask, 0.0, false, 1.0, false,
            );
            x = self.finish_layer(layer, &x, &[mixed.squeeze_dim(0)], Some(adapters));
        }
        let states = self.norm(&self.config.norm_after(layers), &x);
        (states, Tensor::cat(&attention, 0).permute([1, 2, 0]))
    }

    /// The vectors `[T, D]` of the packed tokens of all passages.
    pub fn read_gaps(&self, passages: &[Passage], adapters: &Parameters) -> Tensor {
        let caches = tch::no_grad(|| self.read_contexts(passages));
        let context_sizes: Vec<i64> =
            passages.iter().map(|passage| passage.context.len() as i64).collect();
        let sizes: Vec<i64> =
            passages.iter().map(|passage| passage.packing.tokens.len() as i64).collect();
        let plain = self.rotations(
            passages.iter().flat_map(|passage| passage.packing.positions.iter().copied()),
        );
        let shifted = self
            .rotations(passages.iter().flat_map(|passage| passage.packing.shifted.iter().copied()));
        let sights: Vec<_> = passages.iter().map(|passage| self.sight(passage)).collect();
        let mut x = self.embed(passages.iter().flat_map(|passage| &passage.packing.tokens));
        for (layer, (past_keys, past_values)) in caches.iter().enumerate() {
            let scope = usize::from(self.config.is_global(layer));
            let [queries, keys, values] = self.project(layer, &x, Some(adapters));
            let split = |tensor: &Tensor| tensor.split_with_sizes(&sizes, 1);
            let (left, right) =
                (split(&plain[scope].turn(&queries)), split(&shifted[scope].turn(&queries)));
            let (keys, values) = (split(&plain[scope].turn(&keys)), split(&values));
            let past_keys = past_keys.split_with_sizes(&context_sizes, 1);
            let past_values = past_values.split_with_sizes(&context_sizes, 1);
            let attend = |(i, (is_shifted, masks)): (usize, &(Tensor, [Tensor; 2]))| {
                let keys = Tensor::cat(&[&past_keys[i], &keys[i]], 1).transpose(1, 2);
                let scores = right[i].bmm(&keys).where_self(is_shifted, &left[i].bmm(&keys)); // [H, T, P + T]
                (scores + &masks[scope])
                    .softmax(-1, None)
                    .bmm(&Tensor::cat(&[&past_values[i], &values[i]], 1))
            };
            let mixed: Vec<_> = sights.iter().enumerate().map(attend).collect();
            x = self.finish_layer(layer, &x, &mixed, Some(adapters));
        }
        self.norm("model.final_norm", &x)
    }

    /// The pretrained word head: log-probabilities `[N, V]` from vectors `[N, D]`.
    pub fn words(&self, vectors: &Tensor, adapters: &Parameters) -> Tensor {
        let hidden = self
            .norm("head.norm", &self.linear("head.dense", vectors, Some(adapters)).gelu("none"));
        (self.linear(EMBEDDINGS, &hidden, None) + &self.frozen["decoder.bias"])
            .log_softmax(-1, None)
    }

    fn read_contexts(&self, passages: &[Passage]) -> Vec<Cache> {
        let sizes: Vec<i64> = passages.iter().map(|passage| passage.context.len() as i64).collect();
        let rotations = self.rotations(sizes.iter().flat_map(|&size| 0..size as i32));
        let local_masks: Vec<_> = sizes.iter().map(|&size| self.local_mask(size)).collect();
        let mut x = self.embed(passages.iter().flat_map(|passage| &passage.context));
        let mut caches = Vec::new();
        for layer in 0..self.config.num_hidden_layers {
            let global = self.config.is_global(layer);
            let [queries, keys, values] = self.project(layer, &x, None);
            let rotation = &rotations[usize::from(global)];
            let (queries, keys) = (rotation.turn(&queries), rotation.turn(&keys));
            if layer + 1 < self.config.num_hidden_layers {
                let [queries, keys, values] =
                    [&queries, &keys, &values].map(|all| all.split_with_sizes(&sizes, 1));
                let attend = |i: usize| {
                    let scores = queries[i].bmm(&keys[i].transpose(1, 2));
                    if global { scores } else { scores + &local_masks[i] }
                        .softmax(-1, None)
                        .bmm(&values[i])
                };
                x = self.finish_layer(
                    layer,
                    &x,
                    &(0..sizes.len()).map(attend).collect::<Vec<_>>(),
                    None,
                );
            }
            caches.push((keys, values.contiguous()));
        }
        caches
    }

    /// Which keys each packed token sees from its shifted position, and the local and global masks.
    fn sight(&self, Passage { context, packing }: &Passage) -> (Tensor, [Tensor; 2]) {
        let tensor = |values: &[i32]| Tensor::from_slice(values).to(self.device);
        let views: Vec<i32> =
            packing.views(context.len(), 0).into_iter().map(|view| view as i32).collect();
        let views = tensor(&views).reshape([packing.tokens.len() as i64, -1]);
        let (is_shifted, hidden) = (views.eq(View::Shifted as i64), views.eq(View::Hidden as i64));
        let keys: Vec<i32> =
            (0..context.len() as i32).chain(packing.positions.iter().copied()).collect();
        let from = tensor(&packing.shifted)
            .unsqueeze(1)
            .where_self(&is_shifted, &tensor(&packing.positions).unsqueeze(1));
        let local = self.mask(&self.is_far(&from, &tensor(&keys)).logical_or(&hidden));
        (is_shifted, [local, self.mask(&hidden)])
    }

    fn local_mask(&self, size: i64) -> Tensor {
        let positions = Tensor::arange(size, (Kind::Int, self.device));
        self.mask(&self.is_far(&positions.unsqueeze(1), &positions))
    }

    fn is_far(&self, queries: &Tensor, keys: &Tensor) -> Tensor {
        (queries - keys).abs().gt(self.config.local_attention as i64 / 2)
    }

    fn mask(&self, hidden: &Tensor) -> Tensor {
        hidden.to_kind(Kind::Float) * -1e9
    }

    fn embed<'a>(&self, tokens: impl Iterator<Item = &'a Token>) -> Tensor {
        let tokens = indices(tokens.map(|&token| token as usize), self.device);
        self.norm("model.embeddings.norm", &self.embeddings.index_select(0, &tokens))
    }

    /// Scaled queries, keys and values, each `[H, T, d]`.
    fn project(&self, layer: usize, x: &Tensor, adapters: Option<&Parameters>) -> [Tensor; 3] {
        let name = format!("model.layers.{layer}");
        let x =
            if layer == 0 { x.shallow_clone() } else { self.norm(&format!("{name}.attn_norm"), x) };
        let (heads, size) =
            (self.config.num_attention_heads as i64, self.config.head_size() as i64);
        let all =
            self.linear(&format!("{name}.attn.Wqkv"), &x, adapters).view([-1, 3, heads, size]);
        let [queries, keys, values] =
            all.permute([1, 2, 0, 3]).unbind(0).try_into().expect("there are three");
        [queries / (size as f64).sqrt(), keys, values]
    }

    /// Adds attention's output, given as `[H, T, d]` for each passage, then the feed-forward part.
    fn finish_layer(
        &self,
        layer: usize,
        x: &Tensor,
        mixed: &[Tensor],
        adapters: Option<&Parameters>,
    ) -> Tensor {
        let name = format!("model.layers.{layer}");
        let mixed: Vec<_> = mixed.iter().map(|heads| heads.transpose(0, 1)).collect();
        let x = x + self.linear(
            &format!("{name}.attn.Wo"),
            &Tensor::cat(&mixed, 0).flatten(1, 2),
            adapters,
        );
        let normed = self.norm(&format!("{name}.mlp_norm"), &x);
        let halves = self.linear(&format!("{name}.mlp.Wi"), &normed, adapters).chunk(2, -1);
        x + self.linear(&format!("{name}.mlp.Wo"), &(halves[0].gelu("none") * &halves[1]), adapters)
    }

    fn linear(&self, name: &str, x: &Tensor, adapters: Option<&Parameters>) -> Tensor {
        let weight = &self.frozen[name];
        let x = x.to_kind(weight.kind());
        let mut y = x.linear::<Tensor>(weight, None);
        if let Some(adapters) = adapters
            && let Some(down) = adapters.get(&format!("{name}.down"))
        {
            let [down, up] = [down, &adapters[&format!("{name}.up")]]
                .map(|matrix| matrix.to_kind(weight.kind()).tr());
            y = y.addmm(&x.mm(&down), &up);
        }
        y.to_kind(Kind::Float)
    }

    fn norm(&self, name: &str, x: &Tensor) -> Tensor {
        x.layer_norm(
            [self.config.hidden_size as i64],
            Some(&self.frozen[name]),
            None,
            self.config.norm_eps,
            false,
        )
    }

    /// The rotations of local and of global layers.
    fn rotations(&self, positions: impl Iterator<Item = i32>) -> [Rotation; 2] {
        let positions =
            Tensor::from_slice(&positions.map(|position| position as f32).collect::<Vec<_>>());
        [false, true].map(|global| {
            let angles = positions
                .outer(&Tensor::from_slice(&self.config.frequencies(global)))
                .to(self.device);
            let (cos, sin) = (angles.cos(), angles.sin());
            Rotation { cos: Tensor::cat(&[&cos, &cos], 1), sin: Tensor::cat(&[-&sin, sin], 1) }
        })
    }
}

/// Rotary positions `[T, d]`. The first half of `sin` is negated.
struct Rotation {
    cos: Tensor,
    sin: Tensor,
}

impl Rotation {
    fn turn(&self, x: &Tensor) -> Tensor {
        (x * &self.cos).addcmul(&x.roll([self.cos.size()[1] / 2], [-1]), &self.sin)
    }
}
