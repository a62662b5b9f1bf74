//! One person's conversations.
