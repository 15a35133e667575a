//! The routes that read and write the user's work. None of them compiles.

use std::path::PathBuf;
use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Query, State};
use axum::response::sse::{KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post, put};
use axum::{Json, Router};
use serde::{Deserialize, Serialize};

use super::{ChannelQuery, IdQuery, KeyQuery, MAX_LARGE_REQUEST_BYTES, Shared, Studio};
use crate::document::{Document, Entry, Id};
use crate::drafts::{self, Draft};
use crate::error::{Error, Result};
use crate::export::{self, MenuItem};
use crate::folder::{Folder, Saved, is_vertex_shader};
use crate::kept::{self, Aside, Origin};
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

/// What the page can open and export.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Library {
    /// A word that no other folder has, under which the page keeps what it could not yet send.
    folder: String,
    /// The folders of `--media`.
    media: Vec<String>,
    /// The id of the document to open first.
    start: String,
    presets: Vec<Entry>,
    files: Vec<Entry>,
    /// Whether the folder is small enough for all of its shaders to be listed.
    is_complete: bool,
    targets: Vec<MenuItem>,
}

async fn library(State(studio): Shared) -> Result<Json<Library>> {
    let start = studio.start.to_string();
    let list = move |folder: &Folder| {
        let (mut files, is_complete) = folder.shaders();
        // A file that has been deleted is still listed while it has a draft, or the draft could not be reached.
        let mut drafted = drafts::files(folder);
        drafted.retain(|name| !files.contains(name) && !is_vertex_shader(name));
        files.append(&mut drafted);
        Ok(Library {
            folder: folder.identity(),
            media: folder.media.iter().map(|media| media.to_string_lossy().into_owned()).collect(),
            start,
            presets: screentone::presets().map(|preset| Id::Preset(preset).entry()).collect(),
            files: files.into_iter().map(|name| Id::File(name).entry()).collect(),
            is_complete,
            targets: export::menu(),
        })
    };
    studio.on_thread(list).await.map(Json)
}

async fn changes(State(studio): Shared, Query(ids): Query<Vec<(String, Id)>>) -> Result<Response> {
    let events = watch::changes(&studio.folder, ids.into_iter().map(|(_, id)| id).collect())?;
    Ok(Sse::new(events).keep_alive(KeepAlive::default()).into_response())
}

async fn open(State(studio): Shared, Query(IdQuery { id }): Query<IdQuery>) -> Result<Json<Document>> {
    studio.with_files(move |folder| id.open(folder)).await.map(Json)
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct SaveRequest {
    id: Id,
    source: String,
    /// The revision that the text was edited from. Nothing is written if the file has another.
    base: Option<String>,
    /// Whether `base` is someone else's change, which the user has chosen to write over.
    #[serde(default)]
    overwrites: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct SaveOutcome {
    is_written: bool,
    /// What the file now holds, whether or not it was written.
    saved: Saved,
    /// The change that was written over, which is set aside so that it is not lost.
    aside: Option<Aside>,
}

async fn save(State(studio): Shared, Json(request): Json<SaveRequest>) -> Result<Json<SaveOutcome>> {
    let SaveRequest { id, source, base, overwrites } = request;
    let write = move |folder: &Folder| {
        let Id::File(name) = &id else {
            return Err(Error::new("a preset or an export is saved as files"));
        };
        let mut aside = None;
        if overwrites {
            let theirs = folder.read(name)?;
            if theirs.revision.is_some() && theirs.revision == base && theirs.source != source {
                aside = Some(kept::set_aside_saved(folder, &id, theirs)?);
            }
        }
        let (is_written, saved) = folder.save(name, &source, base.as_deref())?;
        Ok(SaveOutcome { is_written, saved, aside })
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
    /// The name of the file that was dropped. An export that was pasted has none.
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
    Query(IdQuery { id }): Query<IdQuery>,
    Json(values): Json<Vec<(String, Option<kept::Chosen>)>>,
) -> Result<()> {
    studio.with_files(move |folder| kept::set_values(folder, &id, values)).await
}

async fn keep_accepted(
    State(studio): Shared,
    Query(IdQuery { id }): Query<IdQuery>,
    Json(accepted): Json<Option<kept::Accepted>>,
) -> Result<()> {
    studio.with_files(move |folder| kept::set_accepted(folder, &id, accepted)).await
}

async fn image(State(studio): Shared, Query(KeyQuery { key }): Query<KeyQuery>) -> Result<Vec<u8>> {
    studio.with_files(move |folder| kept::image(folder, &key)).await
}

async fn image_path(
    State(studio): Shared,
    Query(KeyQuery { key }): Query<KeyQuery>,
) -> Result<Json<PathBuf>> {
    studio.with_files(move |folder| kept::image_path(folder, &key)).await.map(Json)
}

async fn keep_image(
    State(studio): Shared,
    Query(ChannelQuery { id, channel }): Query<ChannelQuery>,
    Query(image): Query<kept::Image>,
    bytes: Bytes,
) -> Result<Json<kept::Key>> {
    let key = studio.with_files(move |folder| kept::set_image(folder, &id, channel, image, &bytes)).await?;
    studio.close_removed_footage().await?;
    Ok(Json(key))
}

async fn remove_image(
    State(studio): Shared,
    Query(ChannelQuery { id, channel }): Query<ChannelQuery>,
) -> Result<()> {
    studio.with_files(move |folder| kept::remove_image(folder, &id, &channel)).await?;
    studio.close_removed_footage().await
}

async fn set_aside(
    State(studio): Shared,
    Query(IdQuery { id }): Query<IdQuery>,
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
    Query(IdQuery { id }): Query<IdQuery>,
    Json(Discarded { draft, origin, time }): Json<Discarded>,
) -> Result<Json<Aside>> {
    studio.with_files(move |folder| kept::set_aside_at(folder, &id, draft, origin, time)).await.map(Json)
}

async fn discard_aside(
    State(studio): Shared,
    Query(IdQuery { id }): Query<IdQuery>,
    Query(KeyQuery { key }): Query<KeyQuery>,
) -> Result<()> {
    studio.with_files(move |folder| kept::discard_aside(folder, &id, &key)).await
}
