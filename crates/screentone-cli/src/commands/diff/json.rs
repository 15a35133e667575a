//! What `diff --json` says, and `test --json` says of a picture.

use screentone::{Comparison, Control, Shader};
use serde_json::{Value, json};

pub fn comparison(comparison: &Comparison) -> Value {
    let [old_size, new_size] = comparison.pictures().map(|image| [image.width(), image.height()]);
    json!({
        "same": comparison.is_same(),
        "old_size": old_size,
        "new_size": new_size,
        "tolerance": comparison.tolerance(),
        "pixels": comparison.pixels(),
        "differing_pixels": comparison.differing_pixels(),
        "greatest_gap": comparison.greatest_gap(),
        "mean_gap": comparison.mean_gap(),
        "worst_pixel": comparison.worst_pixel(),
    })
}

/// The names of the controls that only one shader has, or that differ.
pub fn controls(old: &Shader, new: &Shader) -> Value {
    fn named<'s>(shader: &'s Shader, name: &str) -> Option<&'s Control> {
        shader.controls().iter().find(|control| control.name() == name)
    }
    let only_in = |one: &Shader, other: &Shader| -> Value {
        one.controls().iter().map(Control::name).filter(|name| named(other, name).is_none()).collect()
    };
    let is_changed = |control: &&Control| named(old, control.name()).is_some_and(|before| before != *control);
    let changed: Value = new.controls().iter().filter(is_changed).map(Control::name).collect();
    json!({"added": only_in(new, old), "removed": only_in(old, new), "changed": changed})
}
