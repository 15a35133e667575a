//! Keeps other sites out, and keeps the page to its own code.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{self, HeaderMap, HeaderName, HeaderValue};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use crate::refusal::Refusal;

/// The editor sets styles from its script.
const POLICY: &str = "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; \
                      base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/// A page names the identity of its folder, since it may outlive its server and meet another on that port.
pub async fn guard(State(folder): State<Arc<str>>, request: Request, next: Next) -> Response {
    let is_stray = request.headers().get("screentone-folder").is_some_and(|named| named != &*folder);
    let mut response = match objection(request.headers(), request.uri().path() == "/") {
        Some(objection) => Refusal::forbidden(objection).into_response(),
        None if is_stray => {
            Refusal::new("The studio at this address has another folder open now.").into_response()
        }
        None => next.run(request).await,
    };
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
        (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

/// Any port is allowed, since a tunnel may change it. A link from anywhere may open the page itself.
fn objection(headers: &HeaderMap, is_page: bool) -> Option<&'static str> {
    let get = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let host = get("host").unwrap_or_default();
    let name =
        host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    if !["127.0.0.1", "localhost", "[::1]"].iter().any(|known| known.eq_ignore_ascii_case(name)) {
        return Some("The studio answers only as 127.0.0.1 or localhost.");
    }
    let is_foreign = get("origin").is_some_and(|origin| origin.strip_prefix("http://") != Some(host))
        || !is_page && get("sec-fetch-site").is_some_and(|site| !matches!(site, "same-origin" | "none"));
    is_foreign.then_some("The studio answers only its own page.")
}
