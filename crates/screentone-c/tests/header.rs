//! The header is what cbindgen makes of the source.

#[test]
fn the_header_is_current() {
    let config = cbindgen::Config::from_file("cbindgen.toml").unwrap();
    let bindings = cbindgen::Builder::new().with_config(config).with_src("src/lib.rs").generate().unwrap();
    let mut header = Vec::new();
    bindings.write(&mut header);
    screentone_testkit::assert_generated("include/screentone.h", String::from_utf8(header).unwrap());
}
