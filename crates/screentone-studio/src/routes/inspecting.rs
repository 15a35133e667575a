//! The routes that see inside a shader.

use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};

use super::{MAX_LARGE_REQUEST_BYTES, Shared, Studio};
use crate::compile::Diagnostic;
use crate::error::Result;
use crate::inspect::{self, Cost, ProbeRequest, Probed, ShowRequest};
use crate::picture::Picture;

pub fn routes() -> Router<Arc<Studio>> {
    Router::new()
        .route("/probe", post(probe))
        .route("/show", post(show))
        .route("/cost", post(cost))
        .route("/hazards", post(hazards))
        .layer(DefaultBodyLimit::max(MAX_LARGE_REQUEST_BYTES))
}

async fn probe(State(studio): Shared, Json(request): Json<ProbeRequest>) -> Result<Json<Probed>> {
    studio.compute(move |folder, cancel| inspect::probe(folder, &request, cancel)).await.map(Json)
}

async fn show(State(studio): Shared, Json(request): Json<ShowRequest>) -> Result<Response> {
    let png = studio.compute(move |folder, cancel| inspect::show(folder, &request, cancel)).await?;
    Ok(([(CONTENT_TYPE, "image/png")], png).into_response())
}

async fn cost(State(studio): Shared, Json(picture): Json<Picture>) -> Result<Json<Cost>> {
    studio.compute(move |folder, cancel| inspect::cost(folder, &picture, cancel)).await.map(Json)
}

async fn hazards(State(studio): Shared, Json(picture): Json<Picture>) -> Result<Json<Vec<Diagnostic>>> {
    studio.compute(move |folder, cancel| inspect::hazards(folder, &picture, cancel)).await.map(Json)
}
