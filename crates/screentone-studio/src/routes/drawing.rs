//! The routes that compile or draw.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{DefaultBodyLimit, Query, State};
use axum::http::StatusCode;
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use screentone::Setting;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio_util::io::ReaderStream;

use super::{MAX_LARGE_REQUEST_BYTES, Named, Shared, Studio, With};
use crate::compile::{Report, Settings, Text};
use crate::export::{Made, Order};
use crate::folder::Folder;
use crate::refusal::{Refusal, Result};
use crate::{picture, seams, thumbnail, trial};

pub fn routes() -> Router<Arc<Studio>> {
    let large = DefaultBodyLimit::max(MAX_LARGE_REQUEST_BYTES);
    Router::new()
        .route("/check", post(check))
        .route("/run", post(run).layer(large))
        .route("/sample", post(sample))
        .route("/seams", post(find_seams).layer(large))
        .route("/values", post(read_values).layer(large))
        .route("/thumbnail", get(thumbnail))
        .route("/export", post(export).layer(large))
        .route("/progress", get(progress))
        .route("/exported", get(exported))
}

async fn check(State(studio): Shared, Json(text): Json<Text>) -> Result<Json<Report>> {
    studio.compute(move |folder, _| Ok(text.check(folder)?.0)).await.map(Json)
}

async fn run(
    State(studio): Shared,
    Json(With { text, more }): Json<With<Settings>>,
) -> Result<Json<trial::Run>> {
    studio.compute(move |folder, cancel| trial::run(folder, &text, &more, cancel)).await.map(Json)
}

#[derive(Deserialize)]
struct Point {
    #[serde(flatten)]
    settings: Settings,
    uv: (f64, f64),
    /// The size that `aspect` comes from.
    picture: Option<(u32, u32)>,
}

async fn sample(
    State(studio): Shared,
    Json(With { text, more }): Json<With<Point>>,
) -> Result<Json<[f64; 3]>> {
    let Point { settings, uv: (u, v), picture } = more;
    let evaluate = move |folder: &Folder| {
        let mut inputs = settings.inputs(&text.compile(folder)?)?;
        let (width, height) = picture.unwrap_or((1, 1));
        Ok(inputs.set_size(width, height)?.evaluate(u, v)?.linear_rgb())
    };
    studio.compute(move |folder, _| evaluate(folder)).await.map(Json)
}

async fn find_seams(
    State(studio): Shared,
    Json(shown): Json<picture::Picture>,
) -> Result<Json<seams::Seams>> {
    studio.compute(move |folder, cancel| seams::find(folder, &shown, cancel)).await.map(Json)
}

#[derive(Deserialize)]
struct ValuesFile {
    json: String,
}

async fn read_values(
    State(studio): Shared,
    Json(With { text, more }): Json<With<ValuesFile>>,
) -> Result<Json<Value>> {
    let read = move |folder: &Folder| {
        let mut inputs = text.compile(folder)?.inputs();
        let mut values = Vec::new();
        for (name, setting) in Setting::from_json(&more.json)? {
            values.extend(inputs.set(&name, setting)?.get(&name).map(|numbers| json!([name, numbers])));
        }
        Ok(values.into())
    };
    studio.compute(move |folder, _| read(folder)).await.map(Json)
}

async fn thumbnail(State(studio): Shared, Query(Named { id }): Query<Named>) -> Result<Response> {
    let _turn = studio.thumbnails.lock().await;
    let png = studio.compute(move |folder, cancel| thumbnail::draw(folder, id, cancel)).await?;
    Ok(match png {
        Some(png) => ([(CONTENT_TYPE, "image/png")], png).into_response(),
        None => StatusCode::NO_CONTENT.into_response(),
    })
}

async fn export(State(studio): Shared, Json(order): Json<Order>) -> Result<Json<Value>> {
    let job = order.job.clone();
    let progress = studio.exports.start(&order.job);
    let gauge = progress.clone();
    let Made { file, name, notices } =
        studio.compute(move |folder, cancel| order.make(folder, cancel, &gauge)).await?;
    studio.exports.finish(job, progress, file);
    Ok(Json(json!({"name": name, "notices": notices})))
}

#[derive(Deserialize)]
struct OfJob {
    job: String,
}

async fn progress(State(studio): Shared, Query(OfJob { job }): Query<OfJob>) -> Json<f64> {
    Json(studio.exports.fraction(&job))
}

/// The browser saves it straight to disk, so no size need fit in memory.
async fn exported(State(studio): Shared, Query(OfJob { job }): Query<OfJob>) -> Result<Response> {
    let file =
        studio.exports.take(&job).ok_or_else(|| Refusal::new("That export is gone; make it again."))?;
    let length = file.metadata().map_err(|error| Refusal::new(error.to_string()))?.len();
    let body = Body::from_stream(ReaderStream::with_capacity(tokio::fs::File::from_std(file), 1 << 20));
    Ok(([(CONTENT_TYPE, "application/octet-stream".to_owned()), (CONTENT_LENGTH, length.to_string())], body)
        .into_response())
}
