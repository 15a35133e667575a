//! Whom the server answers, and which files it keeps to.

use serde_json::json;

use crate::client::{GLSL, HOST, Studio};

#[test]
fn it_answers_only_its_own_page() {
    let studio = Studio::new(&[]);
    let status = |headers: &[(&str, &str)]| studio.request("GET", "api/library", headers, Vec::new()).status;
    assert_eq!(status(&[]), 200);
    assert_eq!(status(&[("host", "localhost:7420")]), 200);
    assert_eq!(status(&[("origin", &format!("http://{HOST}")), ("sec-fetch-site", "same-origin")]), 200);
    for header in [
        ("host", "other.test:7420"),
        ("host", "localhost.other.test"),
        ("host", "127.0.0.1:7420.other.test"),
        ("origin", "http://other.test"),
        ("origin", "null"),
        ("origin", "http://127.0.0.1:1"),
        ("origin", "https://127.0.0.1:7420"),
        ("sec-fetch-site", "same-site"),
    ] {
        assert_eq!(status(&[header]), 403, "{header:?}");
    }
    for cookie in ["", &format!("{}0", studio.cookie), &Studio::new(&[]).cookie] {
        assert_eq!(status(&[("cookie", cookie)]), 401, "{cookie}");
    }

    let page = studio.request("GET", "", &[], Vec::new());
    let policy = page.headers["content-security-policy"].to_str().unwrap();
    assert!(
        policy.starts_with("default-src 'self'") && policy.contains("frame-ancestors 'none'"),
        "{policy}"
    );
}

#[test]
fn requests_are_capped_and_must_be_json() {
    let studio = Studio::new(&[]);
    let report = studio.check("file:a.glsl", &" ".repeat((1 << 20) + 1));
    report.says(200, "BUDGET");
    report.says(200, "limit of 1 MiB");
    assert_eq!(studio.check("file:a.glsl", &" ".repeat(4 << 20)).status, 413);
    let body = json!({"id": "file:a.glsl", "source": GLSL}).to_string().into_bytes();
    assert_eq!(studio.request("POST", "api/check", &[("content-type", "text/plain")], body).status, 415);
}

#[cfg(unix)]
mod confinement {
    use std::fs;
    use std::os::unix::fs::symlink;

    use super::*;

    const SECRET: &str = "const float secret = 1.;";

    /// A studio beside a folder that it must not reach, with each kind of link to there.
    fn beside_a_secret() -> Studio {
        let export = json!({"renderpass": [{"code": SECRET}]}).to_string();
        let studio = Studio::new(&[
            ("a.glsl", GLSL),
            ("notes.txt", "notes"),
            ("../closed/secret.glsl", SECRET),
            ("../closed/toy.json", &export),
        ]);
        for (link, target) in [
            ("link.glsl", "../closed/secret.glsl"),
            ("link.json", "../closed/toy.json"),
            ("dangling.glsl", "../closed/new.glsl"),
            ("door", "../closed"),
            ("notes.glsl", "notes.txt"),
        ] {
            symlink(target, studio.path(link)).unwrap();
        }
        studio
    }

    fn ways_to_the_secret(studio: &Studio) -> [String; 4] {
        let absolute = studio.path("../closed/secret.glsl").canonicalize().unwrap();
        ["../closed/secret.glsl", absolute.to_str().unwrap(), "link.glsl", "door/secret.glsl"]
            .map(str::to_owned)
    }

    #[test]
    fn it_reads_and_writes_only_shaders_inside_the_folder() {
        let studio = beside_a_secret();
        let mut names = ways_to_the_secret(&studio).to_vec();
        let others =
            ["door/new.glsl", "dangling.glsl", "missing/../../closed/new.glsl", "notes.txt", "notes.glsl"];
        names.extend(others.map(str::to_owned));
        for name in names {
            let id = format!("file:{name}");
            let answers = [
                studio.open(&id),
                studio.get(&format!("thumbnail?id={id}")),
                studio.send("PUT", "document", json!({"id": id, "source": "x", "base": null})),
            ];
            assert_eq!(answers.map(|answer| answer.status), [403; 3], "{name}");
        }
        assert_eq!(fs::read_dir(studio.path("../closed")).unwrap().count(), 2);
        assert_eq!(studio.read("../closed/secret.glsl"), SECRET);

        studio.write("latin.glsl", [0xe9]);
        let library = studio.get("library").json();
        let listed: Vec<_> = library["files"].as_array().unwrap().iter().map(|file| &file["name"]).collect();
        assert_eq!(listed, ["a.glsl", "latin.glsl"]);
        studio.open("file:latin.glsl").says(422, "not UTF-8");
    }

    #[test]
    fn includes_and_fonts_stay_inside_the_folder() {
        let studio = beside_a_secret();
        for path in ways_to_the_secret(&studio) {
            for line in
                [format!("#include \"{path}\""), format!("// @sdf a \"A\" font={path}\nuniform sampler2D a;")]
            {
                for id in ["file:a.glsl", "preset:rain"] {
                    studio.check(id, &format!("{line}\n{GLSL}")).says(200, "may not be read");
                }
            }
        }
    }

    #[test]
    fn an_export_and_its_tabs_stay_inside_the_folder() {
        let studio = beside_a_secret();
        for file in ["../closed/toy.json", "link.json", "door/toy.json"] {
            for id in [format!("file:{file}"), format!("export:1:image.glsl:{file}")] {
                assert_eq!(studio.open(&id).status, 403, "{id}");
            }
        }
        assert_eq!(studio.open("export:1:image.glsl:notes.txt").status, 403);
        assert_eq!(studio.open("export:1:../closed/secret.glsl:toy.json").status, 400);
        let others = json!([{"id": "file:../closed/secret.glsl", "source": ""}]);
        let text = json!({"id": "file:a.glsl", "source": GLSL, "others": others});
        assert_eq!(studio.send("POST", "check", text).status, 403);
    }
}
