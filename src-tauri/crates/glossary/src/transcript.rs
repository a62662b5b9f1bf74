//! Plain text, WebVTT and SubRip, told apart by their content.

use std::path::Path;

use tablekeep_domain::{Error, Result};

use crate::{files, limits};

/// `encoding` is a label such as `cp949`. Without one the file is UTF-8, or UTF-16 with a byte-order mark.
pub fn read_transcript(path: &Path, encoding: Option<&str>) -> Result<String> {
    let text = transcript_text(&files::decode(&files::read(path, limits::TRANSCRIPT_BYTES)?, encoding)?);
    if text.is_empty() {
        return Err(
            Error::invalid("The transcript holds no speech.").remedy("Choose a txt, vtt or srt file.")
        );
    }
    Ok(text)
}

/// What was said, a line per cue, with speakers and without timings or markup.
pub fn transcript_text(text: &str) -> String {
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    if !lines.iter().any(|line| is_timing(line) || *line == "WEBVTT") {
        return lines.join("\n").trim().to_owned();
    }
    let mut cues: Vec<String> = Vec::new();
    let mut in_cue = false;
    for (index, line) in lines.iter().enumerate() {
        let after_gap = index == 0 || lines[index - 1].is_empty();
        let is_label = lines.get(index + 1).is_some_and(|next| is_timing(next))
            && (after_gap || line.parse::<u32>().is_ok());
        if is_timing(line) {
            cues.push(String::new());
            in_cue = true;
        } else if after_gap && matches!(line.split(' ').next(), Some("NOTE" | "STYLE" | "REGION" | "WEBVTT"))
        {
            in_cue = false;
        } else if let Some(cue) = cues.last_mut().filter(|_| in_cue && !is_label) {
            cue.push(' ');
            cue.push_str(&without_markup(line));
        }
    }
    let spoken = cues.iter().map(|cue| cue.split_whitespace().collect::<Vec<_>>().join(" "));
    spoken.filter(|cue| !cue.is_empty()).collect::<Vec<_>>().join("\n")
}

fn is_timing(line: &str) -> bool {
    let is_time = |time: &str| time.contains(':') && time.chars().all(|c| "0123456789:.,".contains(c));
    line.split_once("-->")
        .is_some_and(|(from, to)| is_time(from.trim()) && to.split_whitespace().next().is_some_and(is_time))
}

fn without_markup(line: &str) -> String {
    let mut pieces = line.split('<');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (tag, rest) = piece.split_once('>').unwrap_or(("?", piece));
        match tag.trim_start_matches('/').split([' ', '.']).next().unwrap_or_default() {
            "v" => text.extend(tag.split_once(' ').map(|(_, speaker)| format!("{}: ", speaker.trim()))),
            "b" | "i" | "u" | "c" | "font" | "lang" | "ruby" | "rt" => {}
            name if name.contains(':') && name.starts_with(|c: char| c.is_ascii_digit()) => {}
            _ => {
                text += &format!("<{piece}");
                continue;
            }
        }
        text += rest;
    }
    [("&lt;", "<"), ("&gt;", ">"), ("&nbsp;", " "), ("&#39;", "'"), ("&quot;", "\""), ("&amp;", "&")]
        .iter()
        .fold(text, |text, (entity, plain)| text.replace(entity, plain))
}
