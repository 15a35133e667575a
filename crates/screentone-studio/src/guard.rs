//! Keeps other accounts and other sites out, and keeps the page to its own code.

use std::sync::Arc;

use axum::extract::{Query, Request, State};
use axum::http::StatusCode;
use axum::http::header::{self, HeaderMap, HeaderName, HeaderValue};
use axum::middleware::Next;
use axum::response::{AppendHeaders, IntoResponse, Redirect, Response};
use serde::Deserialize;

use crate::access::Access;
use crate::error::{Error, Result};

/// The page may load only its own files. Inline styles are allowed because the editor sets styles from its script.
const POLICY: &str = "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; \
                      base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
const COOKIE: &str = "screentone-token";
/// How long the cookie lasts. The time starts again whenever the page is loaded.
const COOKIE_SECONDS: u32 = 30 * 24 * 60 * 60;

#[derive(Deserialize)]
struct Entrance {
    token: String,
}

pub async fn guard(State(access): State<Arc<Access>>, request: Request, next: Next) -> Response {
    let mut response = answer(&access, request, next).await;
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
        (header::REFERRER_POLICY, "same-origin"),
        (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

async fn answer(access: &Access, request: Request, next: Next) -> Response {
    let page = format!("{}/", access.home);
    let is_entrance = request.uri().path() == "/";
    let is_page = request.uri().path() == page;
    if let Err(error) = check_origin(request.headers(), is_entrance || is_page) {
        return error.into_response();
    }
    let entrance = Query::<Entrance>::try_from_uri(request.uri());
    if is_entrance && entrance.is_ok_and(|entrance| access.accepts(&entrance.token)) {
        return with_cookie(access, Redirect::to(&page));
    }
    if !cookie_tokens(request.headers()).any(|token| access.accepts(token)) {
        let message = "This address lacks the studio's token, or the studio here has another folder open now. \
                       Open the whole address that `screentone studio` printed, in a browser that keeps cookies.";
        return (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Cookie")], message).into_response();
    }
    let response = next.run(request).await;
    if is_page { with_cookie(access, response) } else { response }
}

/// A first visit comes from a `file:` page, which is another site, so a `Strict` cookie would be held back. A `Lax`
/// one goes with a link from elsewhere, and [`check_origin`] lets such a link open nothing but the page.
fn with_cookie(Access { token, home }: &Access, response: impl IntoResponse) -> Response {
    let cookie = format!("{COOKIE}={token}; Path={home}/; Max-Age={COOKIE_SECONDS}; HttpOnly; SameSite=Lax");
    (AppendHeaders([(header::SET_COOKIE, cookie)]), response).into_response()
}

/// A server on another port can set a cookie of the same name, so there may be several. Its other cookies need not
/// be ASCII.
fn cookie_tokens(headers: &HeaderMap) -> impl Iterator<Item = &str> {
    let lines = headers.get_all(header::COOKIE).into_iter();
    let cookies = lines.flat_map(|line| line.as_bytes().split(|&byte| byte == b';'));
    cookies.filter_map(|cookie| str::from_utf8(cookie).ok()?.trim().strip_prefix(COOKIE)?.strip_prefix('='))
}

/// Refuses a request that names another host, or that another site has made. Any port is allowed, since a tunnel may
/// change it, and a link from anywhere may open the page itself.
fn check_origin(headers: &HeaderMap, is_page: bool) -> Result<()> {
    let get = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let host = get("host").unwrap_or_default();
    let name = match host.rsplit_once(':') {
        Some((name, port)) if port.parse::<u16>().is_ok() => name,
        _ => host,
    };
    if !["127.0.0.1", "localhost", "[::1]"].iter().any(|known| known.eq_ignore_ascii_case(name)) {
        return Err(Error::forbidden("The studio answers only as 127.0.0.1 or localhost."));
    }
    let has_other_origin = get("origin").is_some_and(|origin| origin.strip_prefix("http://") != Some(host));
    let is_from_other_site =
        get("sec-fetch-site").is_some_and(|site| !matches!(site, "same-origin" | "none"));
    if has_other_origin || (is_from_other_site && !is_page) {
        return Err(Error::forbidden("The studio answers only its own page."));
    }
    Ok(())
}
