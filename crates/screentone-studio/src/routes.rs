//! The routes. `studio/api.ts` in the web crate has the other side.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{DefaultBodyLimit, Query, State};
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use axum::response::sse::{KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post, put};
use axum::{Json, Router, middleware};
use screentone::{Cancel, Setting};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{Mutex, Semaphore};
use tokio_util::io::ReaderStream;

use crate::compile::{Report, Settings, Text};
use crate::document::{Document, Id};
use crate::drafts;
use crate::export::{Made, Order};
use crate::folder::Folder;
use crate::jobs::Jobs;
use crate::refusal::{Refusal, Result};
use crate::{guard, picture, seams, trial, watch};

const MAX_REQUEST_BYTES: usize = 4 << 20;
/// An export's request carries its images.
const MAX_PICTURE_REQUEST_BYTES: usize = 64 << 20;
/// Each may take a worker of 1 GiB.
const MAX_JOBS: usize = 8;

struct Studio {
    folder: Folder,
    start: Id,
    jobs: Arc<Semaphore>,
    /// Thumbnails are drawn one at a time, so that they do not slow the editor.
    thumbnails: Mutex<()>,
    /// Drafts are written in the order that they came.
    drafts: Mutex<()>,
    exports: Jobs,
}

type Shared = State<Arc<Studio>>;

pub fn router(folder: Folder, start: Id) -> std::result::Result<Router, &'static str> {
    let jobs = Arc::new(Semaphore::new(MAX_JOBS));
    let studio = Studio {
        folder,
        start,
        jobs,
        thumbnails: Mutex::default(),
        drafts: Mutex::default(),
        exports: Jobs::default(),
    };
    let assets = screentone_web::assets()?.iter().fold(Router::new(), |router, asset| {
        router.route(asset.route, get(async || ([(CONTENT_TYPE, asset.media_type)], asset.text)))
    });
    Ok(assets
        .route("/api/library", get(library))
        .route("/api/document", get(open).put(save))
        .route("/api/draft", put(keep_draft))
        .route("/api/changes", get(changes))
        .route("/api/check", post(check))
        .route("/api/run", post(run))
        .route("/api/sample", post(sample))
        .route("/api/seams", post(find_seams).layer(DefaultBodyLimit::max(MAX_PICTURE_REQUEST_BYTES)))
        .route("/api/values", post(read_values))
        .route("/api/thumbnail", get(thumbnail))
        .route("/api/export", post(export).layer(DefaultBodyLimit::max(MAX_PICTURE_REQUEST_BYTES)))
        .route("/api/progress", get(progress))
        .route("/api/exported", get(exported))
        .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
        .layer(middleware::from_fn_with_state(Arc::from(studio.folder.identity()), guard::guard))
        .with_state(Arc::new(studio)))
}

/// Does blocking work on another thread, and throws its switch if the browser stops waiting.
async fn work<T: Send + 'static>(
    studio: &Arc<Studio>,
    job: impl FnOnce(&Folder, &Cancel) -> Result<T> + Send + 'static,
) -> Result<T> {
    struct Waiting(Cancel);
    impl Drop for Waiting {
        fn drop(&mut self) {
            self.0.cancel();
        }
    }
    let waiting = Waiting(Cancel::new());
    let (studio, cancel) = (studio.clone(), waiting.0.clone());
    let permit = studio.jobs.clone().acquire_owned().await;
    let task = tokio::task::spawn_blocking(move || {
        let _permit = permit;
        job(&studio.folder, &cancel)
    });
    task.await.map_err(|error| Refusal::new(format!("the server failed: {error}")))?
}

#[derive(Deserialize)]
struct Named {
    id: Id,
}

/// A text, and more.
#[derive(Deserialize)]
struct With<T> {
    #[serde(flatten)]
    text: Text,
    #[serde(flatten)]
    more: T,
}

async fn library(State(studio): Shared) -> Result<Json<Value>> {
    let ((mut files, is_complete), mut drafted) =
        work(&studio, |folder, _| Ok((folder.shaders(), drafts::files(folder)))).await?;
    drafted.retain(|name| !files.contains(name));
    files.append(&mut drafted);
    Ok(Json(json!({
        "folder": studio.folder.identity(),
        "media": studio.folder.media.iter().map(|media| media.to_string_lossy()).collect::<Vec<_>>(),
        "start": studio.start.to_string(),
        "presets": screentone::presets().map(|preset| Id::Preset(preset).entry()).collect::<Vec<_>>(),
        "files": files.into_iter().map(|name| Id::File(name).entry()).collect::<Vec<_>>(),
        "isComplete": is_complete,
    })))
}

async fn open(State(studio): Shared, Query(Named { id }): Query<Named>) -> Result<Json<Document>> {
    let _turn = studio.drafts.lock().await;
    work(&studio, move |folder, _| id.open(folder)).await.map(Json)
}

#[derive(Deserialize)]
struct Base {
    base: Option<String>,
}

async fn save(State(studio): Shared, Json(With { text, more }): Json<With<Base>>) -> Result<Json<Value>> {
    let Id::File(name) = text.id else { return Err(Refusal::new("a preset or an export is saved as files")) };
    let (is_written, saved) =
        work(&studio, move |folder, _| folder.save(&name, &text.source, more.base.as_deref())).await?;
    Ok(Json(json!({"isWritten": is_written, "saved": saved})))
}

async fn keep_draft(
    State(studio): Shared,
    Json(change): Json<drafts::Change>,
) -> Result<Json<Option<String>>> {
    let _turn = studio.drafts.lock().await;
    work(&studio, move |folder, _| drafts::keep(folder, change)).await.map(Json)
}

async fn changes(State(studio): Shared, Query(ids): Query<Vec<(String, Id)>>) -> Result<Response> {
    let events = watch::changes(&studio.folder, ids.into_iter().map(|(_, id)| id).collect())?;
    Ok(Sse::new(events).keep_alive(KeepAlive::default()).into_response())
}

async fn check(State(studio): Shared, Json(text): Json<Text>) -> Result<Json<Report>> {
    work(&studio, move |folder, _| Ok(text.check(folder)?.0)).await.map(Json)
}

async fn run(
    State(studio): Shared,
    Json(With { text, more }): Json<With<Settings>>,
) -> Result<Json<trial::Run>> {
    work(&studio, move |folder, cancel| trial::run(folder, &text, &more, cancel)).await.map(Json)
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
        let (mut inputs, (width, height)) =
            (settings.inputs(&text.compile(folder)?)?, picture.unwrap_or((1, 1)));
        Ok(inputs.set_size(width, height)?.evaluate(u, v)?.linear_rgb())
    };
    work(&studio, move |folder, _| evaluate(folder)).await.map(Json)
}

async fn find_seams(
    State(studio): Shared,
    Json(shown): Json<picture::Picture>,
) -> Result<Json<seams::Seams>> {
    work(&studio, move |folder, cancel| seams::find(folder, &shown, cancel)).await.map(Json)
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
        let (mut inputs, mut values) = (text.compile(folder)?.inputs(), Vec::new());
        for (name, setting) in Setting::from_json(&more.json)? {
            values.extend(inputs.set(&name, setting)?.get(&name).map(|numbers| json!([name, numbers])));
        }
        Ok(values.into())
    };
    work(&studio, move |folder, _| read(folder)).await.map(Json)
}

async fn thumbnail(State(studio): Shared, Query(Named { id }): Query<Named>) -> Result<Response> {
    let _turn = studio.thumbnails.lock().await;
    let png = work(&studio, move |folder, cancel| picture::thumbnail(folder, id, cancel)).await?;
    Ok(([(CONTENT_TYPE, "image/png")], png).into_response())
}

async fn export(State(studio): Shared, Json(order): Json<Order>) -> Result<Json<Value>> {
    let (job, progress) = (order.job.clone(), studio.exports.start(&order.job));
    let gauge = progress.clone();
    let Made { file, name, notices } =
        work(&studio, move |folder, cancel| order.make(folder, cancel, &gauge)).await?;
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
