//! The routes that compile or draw.

use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, Query, State};
use axum::http::StatusCode;
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use screentone::{Sample, Setting, Texture};
use serde::{Deserialize, Serialize};
use tokio_util::io::ReaderStream;

use super::{IdQuery, MAX_LARGE_REQUEST_BYTES, NameQuery, Shared, Studio};
use crate::compile::{Report, Settings, Text};
use crate::error::{Error, Result};
use crate::export::{Made, Order};
use crate::folder::Folder;
use crate::{picture, seams, store, thumbnail, trial};

pub fn routes() -> Router<Arc<Studio>> {
    let large = DefaultBodyLimit::max(MAX_LARGE_REQUEST_BYTES);
    Router::new()
        .route("/check", post(check))
        .route("/run", post(run).layer(large))
        .route("/sample", post(sample))
        .route("/seams", post(find_seams).layer(large))
        .route("/spans", post(spans).layer(large))
        .route("/values", post(read_values).layer(large))
        .route("/decode", post(decode).layer(DefaultBodyLimit::max(store::MAX_BYTES)))
        .route("/thumbnail", get(thumbnail))
        .route("/export", post(export).layer(large))
        .route("/progress", get(progress))
        .route("/exported", get(exported))
}

async fn check(State(studio): Shared, Json(text): Json<Text>) -> Result<Json<Report>> {
    studio.compute(move |folder, _| Ok(text.check(folder)?.0)).await.map(Json)
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct RunRequest {
    #[serde(flatten)]
    text: Text,
    #[serde(flatten)]
    settings: Settings,
}

async fn run(
    State(studio): Shared,
    Json(RunRequest { text, settings }): Json<RunRequest>,
) -> Result<Json<trial::Run>> {
    studio.compute(move |folder, cancel| trial::run(folder, &text, &settings, cancel)).await.map(Json)
}

/// A point of a material's picture, whose exact colour the page asks for.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct SampleRequest {
    #[serde(flatten)]
    text: Text,
    #[serde(flatten)]
    settings: Settings,
    uv: (f64, f64),
    /// The size that `aspect` comes from.
    picture: Option<(u32, u32)>,
    /// The line of its `@fragment` that is wanted, if that is not the colour.
    #[serde(default)]
    field: Option<String>,
}

async fn sample(State(studio): Shared, Json(request): Json<SampleRequest>) -> Result<Json<Vec<f64>>> {
    let SampleRequest { text, settings, uv: (u, v), picture, field } = request;
    let evaluate = move |folder: &Folder| {
        let mut inputs = settings.inputs(&text.compile(folder)?)?;
        let (width, height) = picture.unwrap_or((1, 1));
        let sample = inputs.set_size(width, height)?.evaluate(u, v)?;
        match field {
            Some(field) => numbers_of(&sample, &field),
            None => Ok(sample.linear_rgb().to_vec()),
        }
    };
    studio.compute(move |folder, _| evaluate(folder)).await.map(Json)
}

/// The one number of a field, or the three of a colour.
fn numbers_of(sample: &Sample, field: &str) -> Result<Vec<f64>> {
    let json: serde_json::Value =
        serde_json::from_str(&sample.to_json()).map_err(|error| Error::new(error.to_string()))?;
    let value = &json[field];
    let parts = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let numbers: Option<Vec<f64>> = parts.iter().map(serde_json::Value::as_f64).collect();
    numbers.ok_or_else(|| Error::new(format!("the material has no `{field}`")))
}

async fn find_seams(
    State(studio): Shared,
    Json(shown): Json<picture::Picture>,
) -> Result<Json<seams::Seams>> {
    studio.compute(move |folder, cancel| seams::find(folder, &shown, cancel)).await.map(Json)
}

/// When each of the two inputs that a transition joins begins and ends, in seconds.
async fn spans(State(studio): Shared, Json(shown): Json<picture::Picture>) -> Result<Json<Vec<[f64; 2]>>> {
    studio.compute(move |folder, _| Ok(shown.inputs(folder)?.spans()?)).await.map(Json)
}

/// The content of a values file, and the shader that it is for.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ValuesRequest {
    #[serde(flatten)]
    text: Text,
    json: String,
}

/// What a values file gives each control and each text that it names.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Values(Vec<(String, Value)>);

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged)]
enum Value {
    Numbers(Vec<f64>),
    Text(String),
}

async fn read_values(
    State(studio): Shared,
    Json(ValuesRequest { text, json }): Json<ValuesRequest>,
) -> Result<Json<Values>> {
    let read = move |folder: &Folder| {
        let mut inputs = text.compile(folder)?.inputs();
        let mut values = Vec::new();
        for (name, setting) in Setting::from_json(&json)? {
            inputs.set(&name, setting)?;
            let numbers = inputs.get(&name).map(|numbers| Value::Numbers(numbers.to_vec()));
            let text = inputs.text(&name).map(|text| Value::Text(text.to_owned()));
            values.extend(numbers.or(text).map(|value| (name, value)));
        }
        Ok(Values(values))
    };
    studio.compute(move |folder, _| read(folder)).await.map(Json)
}

/// Reads an image of a kind that browsers do not, and gives it as a bundle would hold it.
async fn decode(
    State(studio): Shared,
    Query(NameQuery { name }): Query<NameQuery>,
    file: Bytes,
) -> Result<Response> {
    studio.compute(move |_, _| Ok(Json(Texture::read(&name, &file[..])?.bundled()?).into_response())).await
}

async fn thumbnail(State(studio): Shared, Query(IdQuery { id }): Query<IdQuery>) -> Result<Response> {
    let _turn = studio.thumbnails.lock().await;
    let png = studio.compute(move |folder, cancel| thumbnail::draw(folder, id, cancel)).await?;
    Ok(match png {
        Some(png) => ([(CONTENT_TYPE, "image/png")], png).into_response(),
        None => StatusCode::NO_CONTENT.into_response(),
    })
}

/// An export that is ready: the name to save it under, and what the user should know of it.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Exported {
    name: String,
    notices: Vec<String>,
}

async fn export(State(studio): Shared, Json(order): Json<Order>) -> Result<Json<Exported>> {
    let job = order.job.clone();
    let progress = studio.exports.start(&order.job);
    let gauge = progress.clone();
    let Made { file, name, notices } =
        studio.compute(move |folder, cancel| order.make(folder, cancel, &gauge)).await?;
    studio.exports.finish(job, progress, file);
    Ok(Json(Exported { name, notices }))
}

#[derive(Deserialize)]
struct JobQuery {
    job: String,
}

async fn progress(State(studio): Shared, Query(JobQuery { job }): Query<JobQuery>) -> Json<f64> {
    Json(studio.exports.fraction(&job))
}

/// Streams an export, which the browser saves straight to disk, so that none need fit in memory.
async fn exported(State(studio): Shared, Query(JobQuery { job }): Query<JobQuery>) -> Result<Response> {
    let file = studio.exports.take(&job).ok_or_else(|| Error::new("That export is gone; make it again."))?;
    let length = file.metadata().map_err(|error| Error::new(error.to_string()))?.len();
    let body = Body::from_stream(ReaderStream::with_capacity(tokio::fs::File::from_std(file), 1 << 20));
    Ok(([(CONTENT_TYPE, "application/octet-stream".to_owned()), (CONTENT_LENGTH, length.to_string())], body)
        .into_response())
}
