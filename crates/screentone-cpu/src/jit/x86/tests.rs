//! AVX-512 kernels, read back by a decoder. This runs on any CPU.

use std::collections::BTreeSet;

use iced_x86::{Decoder, DecoderOptions, Mnemonic};
use screentone_ir::Texels;

use crate::compile::plan;
use crate::jit::isa::{Isa, Layout};
use crate::jit::select::{Code, Constants};
use crate::lower::{Claims, Image, Purpose, Recipe, lower};
use crate::render::tests::reader;
use crate::tape::Stage;
use crate::{Backend, Options};

/// Only some instructions can broadcast an operand, and a decoder refuses the others if they ask to.
#[test]
fn samples_become_valid_instructions() {
    let options = Options { backend: Backend::Avx512, ..Options::default() };
    let mut seen = BTreeSet::new();
    for texels in [Texels::Rgba8(vec![[0; 4]; 256]), Texels::Rgba32(vec![[0.0; 4]; 256])] {
        let pass = reader(texels, 0.5, 3);
        let images = Image::for_pass(&pass);
        let usual = Recipe::new(&pass.program, &images, options, Purpose::Draw);
        let testable: Claims = lower(usual).unwrap().survey.claims;
        // Each of the first site's claims is doubted in turn.
        for claims in (0..16).map(|doubts| testable.without(doubts)) {
            let plan = plan(Recipe { claims: &claims, ..usual }).unwrap();
            let picks = plan.data.picks.len() as u32;
            let layout =
                Layout { isa: Isa::Avx512, copies: 4, elements: 0, picks, row_slots: plan.row_slots };
            let mut constants = Constants::after(plan.frame_slots.len());
            for (stage, tape) in [(Stage::Column, &plan.column), (Stage::Pixel, &plan.pixel)] {
                let code = Code::select(tape, &plan.data.planes, layout.isa, &mut constants)
                    .interleave(layout.isa, 4);
                let (bytes, _) = super::stage(&plan, layout, stage, &code, &mut constants);
                seen.extend(
                    Decoder::new(64, &bytes, DecoderOptions::NONE).into_iter().map(|found| found.mnemonic()),
                );
            }
        }
    }
    use Mnemonic::*;
    assert!(!seen.contains(&INVALID));
    for expected in
        [Vinsertf32x4, Vpunpcklwd, Vpunpckhwd, Vpunpckldq, Vpunpckhdq, Vshufps, Vpshufb, Vpmaddwd, Vpsrlw]
    {
        assert!(seen.contains(&expected), "{expected:?}");
    }
}
