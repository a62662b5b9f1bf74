//! The model's tools as an MCP server, on any transport.

mod approval;
mod turns;

use std::sync::Arc;

use hyper::http::request::Parts;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tablekeep_core::{
    CancellationToken, Error, ErrorCode, Result, Session, ToolReply, ToolSpec, mcp_instructions, mcp_tools,
    served_tools,
};
use tokio::sync::RwLock;

pub(crate) use self::approval::Asking;
use self::approval::{Asked, NO_ANSWER};
pub(crate) use self::turns::{Lanes, Turns};

pub(crate) struct Tools {
    pub(crate) caller: Caller,
    pub(crate) calls: Calls,
}

#[derive(Clone)]
pub(crate) enum Caller {
    Local(Session),
    /// Each request brings its own [`Admission`], since a role can change between two.
    Served(Arc<Turns>, Arc<Asking>),
}

#[derive(Clone)]
pub(crate) struct Admission {
    /// As the person stands at the moment that it is called.
    pub(crate) session: Arc<dyn Fn() -> Result<Session> + Send + Sync>,
    /// The caller has hung up, or the server is stopping.
    pub(crate) abandoned: CancellationToken,
}

/// Each call holds it for reading, so that the process can wait until their queries have been stopped. It is true from
/// then on: a call's thread uses the runtime's timers, and would panic if it outlived them.
#[derive(Clone, Default)]
pub(crate) struct Calls(Arc<RwLock<bool>>);

impl Calls {
    pub(crate) async fn close(&self) {
        *self.0.write().await = true;
    }

    /// On a thread of its own, so that a call that waits for the disk holds up no other.
    async fn run<T: Send + 'static>(&self, work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
        let in_progress = self.0.clone().read_owned().await;
        if *in_progress {
            return Err(Error::new(ErrorCode::Cancelled, "The server is closing."));
        }
        let call = tokio::task::spawn_blocking(move || {
            let _in_progress = in_progress;
            work()
        });
        call.await.map_err(Error::internal)?
    }
}

fn advertised(ToolSpec { definition, read_only }: ToolSpec) -> Tool {
    let schema = definition.parameters.as_object().cloned().unwrap_or_default();
    Tool::new(definition.name, definition.description, schema)
        .annotate(ToolAnnotations::new().read_only(read_only).destructive(false).open_world(false))
}

fn said(text: impl Into<String>) -> CallToolResponse {
    CallToolResult::success(vec![ContentBlock::text(text)]).into()
}

fn admission(context: &RequestContext<RoleServer>) -> Option<&Admission> {
    context.extensions.get::<Parts>()?.extensions.get()
}

impl Tools {
    async fn answer(
        &self,
        request: CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Result<CallToolResponse> {
        let (turns, asking) = match &self.caller {
            Caller::Served(turns, asking) => (turns, asking),
            Caller::Local(session) => {
                let session = session.clone();
                return match self.reply(move || Ok(session), request, context, ()).await? {
                    ToolReply::Text(text) => Ok(said(text)),
                    ToolReply::Ask(_) => Ok(said(NO_ANSWER)),
                };
            }
        };
        let session =
            admission(context).ok_or_else(|| Error::internal("a request has no session"))?.session.clone();
        let _admitted = turns.admit()?;
        let asked = match asking.answer_in(&request) {
            Some(asked) => asked,
            None => {
                let turn = turns.wait(&request.name, &context.ct).await?;
                let session = session.clone();
                match self.reply(move || session(), request, context, turn).await? {
                    ToolReply::Text(text) => return Ok(said(text)),
                    ToolReply::Ask(approval) => asking.ask(approval, context).await?,
                }
            }
        };
        match asked {
            Asked::Answered(approval, is_approved) => {
                self.calls.run(move || session()?.settle(&approval, is_approved)).await.map(said)
            }
            Asked::Later(request) => Ok(request.into()),
            Asked::Unanswered(why) => Ok(said(why)),
        }
    }

    /// `turn` is kept until the tool has ended.
    async fn reply(
        &self,
        session: impl FnOnce() -> Result<Session> + Send + 'static,
        request: CallToolRequestParams,
        context: &RequestContext<RoleServer>,
        turn: impl Send + 'static,
    ) -> Result<ToolReply> {
        let (runtime, cancel) = (tokio::runtime::Handle::current(), context.ct.clone());
        let call = move || {
            let (_turn, arguments) = (turn, request.arguments.unwrap_or_default().into());
            runtime.block_on(session()?.reply_to(&request.name, arguments, &cancel))
        };
        self.calls.run(call).await
    }
}

impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("tablekeep", env!("CARGO_PKG_VERSION")))
            .with_instructions(mcp_instructions())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = if matches!(self.caller, Caller::Local(_)) { mcp_tools() } else { served_tools() };
        Ok(ListToolsResult::with_all_items(tools.into_iter().map(advertised).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        mut context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        // The library sends no reply to a call whose own token is cancelled.
        let stop = context.ct.child_token();
        context.ct = stop.clone();
        let refusal =
            |error: Error| CallToolResult::error(vec![ContentBlock::text(error.to_string())]).into();
        let abandoned = admission(&context).map(|own| own.abandoned.clone()).unwrap_or_default();
        let answer =
            abandoned.run_until_cancelled(self.answer(request, &context)).await.unwrap_or_else(|| {
                stop.cancel();
                Err(Error::new(ErrorCode::Cancelled, "The server is stopping.")
                    .remedy("Try again in a moment."))
            });
        Ok(answer.unwrap_or_else(refusal))
    }
}
