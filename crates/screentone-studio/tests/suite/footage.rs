//! What the routes for clips and songs refuse. The browser's tests have the rest.

use crate::client::Studio;

#[test]
fn a_file_past_the_limit_is_refused_before_it_is_read() {
    let studio = Studio::new(&[]);
    let length = ((8_u64 << 30) + 1).to_string();
    let answer = studio.request("POST", "api/footage?name=big.mov", &[("content-length", &length)], vec![1]);
    answer.says(422, "`big.mov` is larger than the limit of 8 GiB");
    assert!(!studio.path(".screentone").exists());
}

#[test]
fn a_file_that_is_refused_leaves_nothing_behind() {
    let studio = Studio::new(&[]);
    let answer = studio.request("POST", "api/footage?name=notes.mp4", &[], b"some notes".to_vec());
    answer.says(422, "`notes.mp4` is not a PNG");
    assert!(!studio.path(".screentone").exists());
}

#[test]
fn a_key_names_only_a_copy_in_the_store() {
    let studio = Studio::new(&[("a.glsl", "mine")]);
    studio.get("footage?key=/../../a.glsl").says(400, "is not a digest");
    studio.get("footage?key=0abc").says(422, "is no longer in `.screentone`");
}
