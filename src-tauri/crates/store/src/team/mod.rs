//! Publications, made and followed.
