//! The routes. `studio/api.ts` in the web crate calls them, with types that `typescript.rs` generates from ours.

pub mod drawing;
pub mod inspecting;
pub mod keeping;
pub mod playing;

use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, State};
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use axum::{Router, middleware};
use screentone::Cancel;
use serde::Deserialize;
use tokio::sync::{Mutex, Semaphore};

use crate::access::Access;
use crate::document::Id;
use crate::error::{Error, Result};
use crate::folder::Folder;
use crate::footage::Decoders;
use crate::guard;
use crate::jobs::Jobs;
use crate::kept::Key;

const MAX_REQUEST_BYTES: usize = 4 << 20;
/// This larger limit is for a request that carries images, a whole export, or every source of a shader.
const MAX_LARGE_REQUEST_BYTES: usize = 64 << 20;
/// How many compiles and renders run at once. There is a limit because each may take a worker of 1 GiB.
const MAX_JOBS: usize = 8;

pub struct Studio {
    folder: Folder,
    start: Id,
    jobs: Arc<Semaphore>,
    /// Thumbnails are drawn one at a time, so that they do not slow the editor.
    thumbnails: Mutex<()>,
    /// Files are read and written in the order that their requests came.
    files: Arc<Mutex<()>>,
    exports: Jobs,
    decoders: Arc<Decoders>,
}

type Shared = State<Arc<Studio>>;

pub fn router(folder: Folder, start: Id, access: Access) -> Router {
    let studio = Studio {
        folder,
        start,
        jobs: Arc::new(Semaphore::new(MAX_JOBS)),
        thumbnails: Mutex::default(),
        files: Arc::default(),
        exports: Jobs::default(),
        decoders: Arc::default(),
    };
    let mut router = Router::new();
    // A build without the page still has its routes to test, though `Server::bind` will not serve it.
    for asset in screentone_web::assets().unwrap_or_default() {
        let serve = async || ([(CONTENT_TYPE, asset.media_type)], asset.text);
        router = router.route(&format!("{}{}", access.home, asset.route), get(serve));
    }
    let api = keeping::routes().merge(drawing::routes()).merge(inspecting::routes()).merge(playing::routes());
    router
        .nest(&format!("{}/api", access.home), api)
        .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
        .layer(middleware::from_fn_with_state(Arc::new(access), guard::guard))
        .with_state(Arc::new(studio))
}

impl Studio {
    /// Runs a job that blocks, off the thread that answers requests.
    async fn on_thread<T: Send + 'static>(
        self: &Arc<Self>,
        job: impl FnOnce(&Folder) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let studio = self.clone();
        let task = tokio::task::spawn_blocking(move || job(&studio.folder));
        task.await.map_err(|error| Error::new(format!("the server failed: {error}")))?
    }

    /// Compiles or draws, once there is room, and cancels the job if the browser stops waiting.
    async fn compute<T: Send + 'static>(
        self: &Arc<Self>,
        job: impl FnOnce(&Folder, &Cancel) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        struct Waiting(Cancel);
        impl Drop for Waiting {
            fn drop(&mut self) {
                self.0.cancel();
            }
        }
        let waiting = Waiting(Cancel::new());
        let cancel = waiting.0.clone();
        let permit = self.jobs.clone().acquire_owned().await;
        let permitted = move |folder: &Folder| {
            let _permit = permit;
            job(folder, &cancel)
        };
        self.on_thread(permitted).await
    }

    /// Reads or writes the user's work. It waits for other such jobs, but never for a compile.
    async fn with_files<T: Send + 'static>(
        self: &Arc<Self>,
        job: impl FnOnce(&Folder) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let turn = self.files.clone().lock_owned().await;
        let in_turn = move |folder: &Folder| {
            let _turn = turn;
            job(folder)
        };
        self.on_thread(in_turn).await
    }

    async fn close_removed_footage(self: &Arc<Self>) -> Result<()> {
        let decoders = self.decoders.clone();
        let close = move |folder: &Folder| {
            decoders.close_removed(folder);
            Ok(())
        };
        self.on_thread(close).await
    }
}

#[derive(Deserialize)]
struct IdQuery {
    id: Id,
}

#[derive(Deserialize)]
struct ChannelQuery {
    id: Id,
    channel: String,
}

#[derive(Deserialize)]
struct KeyQuery {
    key: Key,
}

#[derive(Deserialize)]
struct NameQuery {
    name: String,
}
