//! The routes that take in clips and songs, and that give them back as files and as frames.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Query, Request, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_LENGTH;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post, put};
use axum::{Json, Router};
use screentone::PreviewImage;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tokio::io::{AsyncWriteExt, BufWriter};
use tokio_stream::StreamExt;
use tower_http::services::ServeFile;

use super::{ChannelQuery, KeyQuery, NameQuery, Shared, Studio};
use crate::error::{Error, Result};
use crate::folder::Folder;
use crate::footage::{self, Footage, Reader};
use crate::kept::{self, Key, Keyed};
use crate::store;

const CHUNK_BYTES: usize = 1 << 20;

pub fn routes() -> Router<Arc<Studio>> {
    Router::new()
        .route("/footage", post(upload).get(serve).delete(release))
        .route("/footage/path", get(path))
        .route("/footage/image", get(image))
        .route("/kept/footage", put(keep))
}

/// A clip or a song that is in the store.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Uploaded {
    key: Key,
    footage: Footage,
}

fn too_large(name: &str) -> Error {
    Error::new(format!("`{name}` is larger than the limit of {} GiB", footage::MAX_BYTES >> 30))
}

/// Writes a request's body to a file as it arrives, and gives the key of its content.
async fn receive(name: &str, body: Body, path: &Path) -> Result<Key> {
    let cannot_keep =
        |error: io::Error| Error::new(format!("cannot keep `{name}` in `.screentone`: {error}"));
    let file = tokio::fs::File::create(path).await.map_err(cannot_keep)?;
    let mut out = BufWriter::with_capacity(CHUNK_BYTES, file);
    let mut digest = Sha256::new();
    let mut length = 0;
    let mut chunks = body.into_data_stream();
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(|error| cannot_keep(io::Error::other(error)))?;
        length += chunk.len() as u64;
        if length > footage::MAX_BYTES {
            return Err(too_large(name));
        }
        digest.update(&chunk);
        out.write_all(&chunk).await.map_err(cannot_keep)?;
    }
    out.flush().await.map_err(cannot_keep)?;
    out.get_ref().sync_all().await.map_err(cannot_keep)?;
    Key::try_from(format!("{:.24x}", digest.finalize())).map_err(Error::new)
}

/// Puts a clip or a song in the store. A picture is not kept, and gives `null`.
async fn upload(
    State(studio): Shared,
    Query(NameQuery { name }): Query<NameQuery>,
    request: Request,
) -> Result<Json<Option<Uploaded>>> {
    let declared = request.headers().get(CONTENT_LENGTH).and_then(|value| value.to_str().ok()?.parse().ok());
    if declared.is_some_and(|length: u64| length > footage::MAX_BYTES) {
        return Err(too_large(&name));
    }
    let temporary = studio.with_files(store::temporary_file).await?;
    let path = temporary.to_path_buf();
    let examined = async {
        let key = receive(&name, request.into_body(), &path).await?;
        let footage = studio.compute(move |folder, _| footage::describe(folder, &name, &path)).await?;
        Ok(footage.map(|footage| Uploaded { key, footage }))
    };
    let examined: Result<Option<Uploaded>> = examined.await;
    let settle = move |folder: &Folder| {
        match &examined {
            Ok(Some(Uploaded { key, .. })) => store::persist(folder, temporary, &key.footage_file())?,
            _ => store::discard(folder, temporary)?,
        }
        examined
    };
    studio.with_files(settle).await.map(Json)
}

/// Gives a clip or a song that is in the store to a channel.
async fn keep(
    State(studio): Shared,
    Query(ChannelQuery { id, channel }): Query<ChannelQuery>,
    Json(dropped): Json<Keyed<kept::Image>>,
) -> Result<()> {
    studio.with_files(move |folder| kept::set_footage(folder, &id, channel, dropped)).await?;
    studio.close_removed_footage().await
}

/// Removes an upload that the page had no use for, unless some shader has it.
async fn release(State(studio): Shared, Query(KeyQuery { key }): Query<KeyQuery>) -> Result<()> {
    studio.with_files(move |folder| kept::release_footage(folder, &key)).await?;
    studio.close_removed_footage().await
}

async fn path(State(studio): Shared, Query(KeyQuery { key }): Query<KeyQuery>) -> Result<Json<PathBuf>> {
    studio.on_thread(move |folder| footage::path(folder, &key)).await.map(Json)
}

/// Serves the file, or a range of it. Its name has no ending, so a browser is never told that it is a page.
async fn serve(
    State(studio): Shared,
    Query(KeyQuery { key }): Query<KeyQuery>,
    request: Request,
) -> Result<Response> {
    let path = studio.on_thread(move |folder| footage::path(folder, &key)).await?;
    let served = ServeFile::new(path).with_buf_chunk_size(CHUNK_BYTES).try_call(request).await;
    Ok(served.map_err(|error| Error::new(error.to_string()))?.into_response())
}

#[derive(Deserialize)]
struct TimeQuery {
    seconds: f64,
    /// The place of the image that the page has.
    known: Option<f64>,
}

/// The texels that a sampler reads at a time, with their size and their place in the file in headers.
async fn image(
    State(studio): Shared,
    Query(reader): Query<Reader>,
    Query(TimeQuery { seconds, known }): Query<TimeQuery>,
) -> Result<Response> {
    let decoders = studio.decoders.clone();
    let (place, image) =
        studio.compute(move |folder, cancel| decoders.image(folder, reader, seconds, known, cancel)).await?;
    let Some(PreviewImage { size: [width, height], bytes }) = image else {
        return Ok(StatusCode::NO_CONTENT.into_response());
    };
    let headers = [("x-place", place.to_string()), ("x-size", format!("{width}x{height}"))];
    Ok((headers, bytes).into_response())
}
