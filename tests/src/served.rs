//! The real `tablekeep serve` on loopback, and a client that shows HTTP as it is.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::servers::{Daemon, wait_until};
use crate::workspace::Workspace;

pub struct Served {
    pub process: Daemon,
    /// As `IP:PORT`.
    pub address: String,
    log: PathBuf,
}

impl Workspace {
    /// Their token.
    pub fn add_person(&self, name: &str, role: &str) -> String {
        self.json(&["person", "add", name, "--role", role])["token"].as_str().unwrap().to_owned()
    }

    pub fn serve(&self, flags: &[&str]) -> Served {
        let log = self.scratch(&format!("serve-{}.log", fastrand::u64(..)));
        let mut command = self.command(&[&["serve", "--json", "--listen", "127.0.0.1:0"], flags].concat());
        let mut served =
            Served { process: Daemon::spawn(&mut command, &log, "KILL"), address: String::new(), log };
        wait_until("the server listens", || {
            assert!(!served.process.has_ended(), "{}", served.output());
            let listen =
                |line: &str| Some(serde_json::from_str::<Value>(line).ok()?["listen"].as_str()?.to_owned());
            served.address = served.output().lines().find_map(listen).unwrap_or_default();
            !served.address.is_empty()
        });
        served
    }

    /// A workspace that follows this one's publication for a server.
    pub fn following_server(&self) -> Self {
        let (file, server) = (self.scratch("server.tablekeep").display().to_string(), Self::new());
        self.ok(&["publish", "--role", "/server", "--to", &file]);
        server.ok(&["follow", &file]);
        server
    }
}

impl Served {
    pub fn url(&self) -> String {
        format!("http://{}/mcp", self.address)
    }

    /// Both standard output and standard error.
    pub fn output(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap_or_default()
    }

    /// One connection, whose requests carry this token unless it is empty.
    pub fn http(&self, token: &str) -> Http {
        let stream = TcpStream::connect(&self.address).unwrap();
        stream.set_nodelay(true).unwrap();
        let mut headers = vec![
            ("host", self.address.clone()),
            ("accept", "application/json, text/event-stream".to_owned()),
            ("content-type", "application/json".to_owned()),
        ];
        headers.extend((!token.is_empty()).then(|| ("authorization", format!("Bearer {token}"))));
        Http { stream: BufReader::new(stream), headers, sent: 0 }
    }
}

pub struct Http {
    stream: BufReader<TcpStream>,
    headers: Vec<(&'static str, String)>,
    sent: u32,
}

#[derive(Debug, PartialEq)]
pub struct Reply {
    pub status: u16,
    /// With names in lower case, and without the date.
    pub headers: Vec<(String, String)>,
    pub body: String,
}

impl Reply {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }
}

impl Http {
    #[must_use]
    pub fn with(mut self, name: &'static str, value: &str) -> Self {
        self.headers.retain(|(own, _)| *own != name);
        self.headers.push((name, value.to_owned()));
        self
    }

    /// `line` is as in "GET /health".
    pub fn send(&mut self, line: &str, body: &str) -> Reply {
        self.write(line, body);
        self.reply()
    }

    fn write(&mut self, line: &str, body: &str) {
        let headers: String =
            self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let framed = match headers.contains("transfer-encoding") {
            true => format!("\r\n{:x}\r\n{body}\r\n0\r\n\r\n", body.len()),
            false => format!("content-length: {}\r\n\r\n{body}", body.len()),
        };
        self.stream.get_mut().write_all(format!("{line} HTTP/1.1\r\n{headers}{framed}").as_bytes()).unwrap();
    }

    pub fn reply(&mut self) -> Reply {
        let status = self.line().split(' ').nth(1).unwrap().parse().unwrap();
        let header =
            |line: String| line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()));
        let headers = std::iter::from_fn(|| header(self.line())).filter(|(name, _)| name != "date").collect();
        let mut reply = Reply { status, headers, body: String::new() };
        let mut body = self.bytes(reply.header("content-length").map_or(0, |length| length.parse().unwrap()));
        let mut has_chunks = reply.header("transfer-encoding").is_some();
        while has_chunks {
            let length = usize::from_str_radix(&self.line(), 16).unwrap();
            body.extend(self.bytes(length));
            has_chunks = self.line().is_empty() && length > 0;
        }
        reply.body = String::from_utf8(body).unwrap();
        reply
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Reply {
        self.start(method, params);
        self.reply()
    }

    fn start(&mut self, method: &str, params: Value) {
        self.sent += 1;
        let request = json!({ "jsonrpc": "2.0", "id": self.sent, "method": method, "params": params });
        self.write("POST /mcp", &request.to_string());
    }

    pub fn hello(&mut self) -> Reply {
        let host = json!({ "name": "host", "version": "1" });
        self.ask(
            "initialize",
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": host }),
        )
    }

    /// Its later requests are within a new MCP session.
    #[must_use]
    pub fn in_session(mut self) -> Self {
        let reply = self.hello();
        let mut http = self.with("mcp-session-id", reply.header("mcp-session-id").expect(&reply.body));
        http.send("POST /mcp", r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#);
        http
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Reply {
        self.start_call(tool, arguments);
        self.reply()
    }

    pub fn start_call(&mut self, tool: &str, arguments: Value) {
        self.start("tools/call", json!({ "name": tool, "arguments": arguments }));
    }

    fn line(&mut self) -> String {
        let mut line = String::new();
        self.stream.read_line(&mut line).unwrap();
        line.trim_end().to_owned()
    }

    fn bytes(&mut self, length: usize) -> Vec<u8> {
        let mut bytes = vec![0; length];
        self.stream.read_exact(&mut bytes).unwrap();
        bytes
    }
}
