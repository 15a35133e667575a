//! What a released studio stored must open whole, and what this one cannot read must be left alone.

use serde_json::json;

use crate::client::Studio;

const ID: &str = "preset:woven";

#[test]
fn a_draft_of_version_1_opens_and_an_unknown_one_is_left_alone() {
    let name = ".screentone/draft-de6c083739143907fbd58569bc3dd520.json";
    let stored = r#"{"version":1,"document":"preset:woven","tab":"a","source":"é","base":"0f"}"#;
    let studio = Studio::new(&[(name, stored)]);
    assert_eq!(studio.open(ID).json()["draft"], json!({"source": "é", "base": "0f"}));

    let later = stored.replace(":1,", ":99,");
    studio.write(name, &later);
    studio.send("PUT", "draft", json!({"id": ID, "draft": null, "tab": "a"})).says(422, "version 99");
    assert_eq!(studio.read(name), later);
}

#[test]
fn what_is_kept_in_version_1_opens_and_can_name_no_file_but_its_own() {
    let name = ".screentone/kept-de6c083739143907fbd58569bc3dd520.json";
    let image = json!({"key": "0a", "name": "cat.png", "filter": "linear", "wrap": "clamp"});
    let value = json!({"type": "float", "numbers": [0.5], "isPlayed": false});
    let accepted = json!({"id": ID, "source": "é", "others": [], "tabs": [ID]});
    let stored = json!({
        "version": 1,
        "document": ID,
        "values": {"gain": value},
        "images": {"iChannel0": image},
        "accepted": accepted,
        "asides": [{"key": "0b", "origin": "disk", "base": "0f"}],
    });
    let aside_file = ".screentone/set-aside-0b.txt";
    let studio = Studio::new(&[(name, &stored.to_string()), (aside_file, "theirs")]);
    assert_eq!(
        studio.open(ID).json()["kept"],
        json!({
            "values": [["gain", value]],
            "images": [["iChannel0", image]],
            "accepted": accepted,
            "asides": [{"key": "0b", "origin": "disk", "base": "0f", "file": aside_file, "source": "theirs"}],
        })
    );

    for (field, value, words) in [
        ("/version", json!(99), "version 99"),
        ("/images/iChannel0/key", json!("/../../a.glsl"), "is damaged"),
    ] {
        let mut changed = stored.clone();
        *changed.pointer_mut(field).unwrap() = value;
        studio.write(name, changed.to_string());
        studio.send("DELETE", &format!("kept/image?id={ID}&channel=iChannel0"), json!(null)).says(422, words);
        assert_eq!(studio.read(name), changed.to_string());
    }
}
