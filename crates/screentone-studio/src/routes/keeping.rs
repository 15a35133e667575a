//! The routes that read and write the user's work. None of them compiles.

use std::path::PathBuf;
use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Query, State};
use axum::response::sse::{KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post, put};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{MAX_LARGE_REQUEST_BYTES, Named, Shared, Studio, With};
use crate::document::{Document, Id};
use crate::drafts::{self, Draft};
use crate::folder::Folder;
use crate::kept::{self, Aside, Origin};
use crate::refusal::{Refusal, Result};
use crate::{save_as, shadertoy, store, watch};

pub fn routes() -> Router<Arc<Studio>> {
    let large = DefaultBodyLimit::max(MAX_LARGE_REQUEST_BYTES);
    let images = get(image).put(keep_image).delete(remove_image);
    Router::new()
        .route("/library", get(library))
        .route("/changes", get(changes))
        .route("/document", get(open).put(save))
        .route("/save-as", post(save_as))
        .route("/shadertoy", post(adopt_export).layer(large))
        .route("/draft", put(keep_draft))
        .route("/kept/values", put(keep_values))
        .route("/kept/accepted", put(keep_accepted).layer(large))
        .route("/kept/image", images.layer(DefaultBodyLimit::max(store::MAX_BYTES)))
        .route("/kept/image-path", get(image_path))
        .route("/kept/aside", post(set_aside).put(restore_aside).delete(discard_aside))
}

async fn library(State(studio): Shared) -> Result<Json<Value>> {
    let ((mut files, is_complete), mut drafted) =
        studio.on_thread(|folder| Ok((folder.shaders(), drafts::files(folder)))).await?;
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

async fn changes(State(studio): Shared, Query(ids): Query<Vec<(String, Id)>>) -> Result<Response> {
    let events = watch::changes(&studio.folder, ids.into_iter().map(|(_, id)| id).collect())?;
    Ok(Sse::new(events).keep_alive(KeepAlive::default()).into_response())
}

async fn open(State(studio): Shared, Query(Named { id }): Query<Named>) -> Result<Json<Document>> {
    studio.with_files(move |folder| id.open(folder)).await.map(Json)
}

#[derive(Deserialize)]
struct Saving {
    base: Option<String>,
    /// Whether `base` is someone else's change, which the user has chosen to write over.
    #[serde(default)]
    overwrites: bool,
}

async fn save(State(studio): Shared, Json(With { text, more }): Json<With<Saving>>) -> Result<Json<Value>> {
    let write = move |folder: &Folder| {
        let Id::File(name) = &text.id else {
            return Err(Refusal::new("a preset or an export is saved as files"));
        };
        let mut aside = None;
        if more.overwrites {
            let theirs = folder.read(name)?;
            if theirs.revision.is_some() && theirs.revision == more.base && theirs.source != text.source {
                aside = Some(kept::set_aside_saved(folder, &text.id, theirs)?);
            }
        }
        let (is_written, saved) = folder.save(name, &text.source, more.base.as_deref())?;
        Ok(json!({"isWritten": is_written, "saved": saved, "aside": aside}))
    };
    studio.with_files(write).await.map(Json)
}

async fn save_as(
    State(studio): Shared,
    Json(request): Json<save_as::Request>,
) -> Result<Json<save_as::Outcome>> {
    studio.with_files(move |folder| save_as::save(folder, request)).await.map(Json)
}

#[derive(Deserialize)]
struct Dropped {
    /// `None` for an export that was pasted.
    name: Option<String>,
}

async fn adopt_export(
    State(studio): Shared,
    Query(Dropped { name }): Query<Dropped>,
    json: Bytes,
) -> Result<Json<String>> {
    studio.with_files(move |folder| shadertoy::adopt(folder, name.as_deref(), &json)).await.map(Json)
}

async fn keep_draft(
    State(studio): Shared,
    Json(change): Json<drafts::Change>,
) -> Result<Json<Option<Aside>>> {
    studio.with_files(move |folder| drafts::keep(folder, change)).await.map(Json)
}

async fn keep_values(
    State(studio): Shared,
    Query(Named { id }): Query<Named>,
    Json(values): Json<Vec<(String, Option<kept::Chosen>)>>,
) -> Result<()> {
    studio.with_files(move |folder| kept::set_values(folder, &id, values)).await
}

async fn keep_accepted(
    State(studio): Shared,
    Query(Named { id }): Query<Named>,
    Json(accepted): Json<Option<kept::Accepted>>,
) -> Result<()> {
    studio.with_files(move |folder| kept::set_accepted(folder, &id, accepted)).await
}

#[derive(Deserialize)]
struct OfChannel {
    id: Id,
    channel: String,
}

#[derive(Deserialize)]
struct OfKey {
    key: kept::Key,
}

async fn image(State(studio): Shared, Query(OfKey { key }): Query<OfKey>) -> Result<Vec<u8>> {
    studio.with_files(move |folder| kept::image(folder, &key)).await
}

async fn image_path(State(studio): Shared, Query(OfKey { key }): Query<OfKey>) -> Result<Json<PathBuf>> {
    studio.with_files(move |folder| kept::image_path(folder, &key)).await.map(Json)
}

async fn keep_image(
    State(studio): Shared,
    Query(OfChannel { id, channel }): Query<OfChannel>,
    Query(image): Query<kept::Image>,
    bytes: Bytes,
) -> Result<Json<kept::Key>> {
    studio.with_files(move |folder| kept::set_image(folder, &id, channel, image, &bytes)).await.map(Json)
}

async fn remove_image(
    State(studio): Shared,
    Query(OfChannel { id, channel }): Query<OfChannel>,
) -> Result<()> {
    studio.with_files(move |folder| kept::remove_image(folder, &id, &channel)).await
}

async fn set_aside(
    State(studio): Shared,
    Query(Named { id }): Query<Named>,
    Json(draft): Json<Draft>,
) -> Result<Json<Aside>> {
    studio.with_files(move |folder| kept::set_aside(folder, &id, draft, Origin::Editor)).await.map(Json)
}

#[derive(Deserialize)]
struct Discarded {
    #[serde(flatten)]
    draft: Draft,
    origin: Origin,
    time: Option<u64>,
}

async fn restore_aside(
    State(studio): Shared,
    Query(Named { id }): Query<Named>,
    Json(Discarded { draft, origin, time }): Json<Discarded>,
) -> Result<Json<Aside>> {
    studio.with_files(move |folder| kept::set_aside_at(folder, &id, draft, origin, time)).await.map(Json)
}

async fn discard_aside(
    State(studio): Shared,
    Query(Named { id }): Query<Named>,
    Query(OfKey { key }): Query<OfKey>,
) -> Result<()> {
    studio.with_files(move |folder| kept::discard_aside(folder, &id, &key)).await
}
