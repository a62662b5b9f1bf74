# Shared by the scripts beside it: the Debian and Ubuntu packages that each job needs.

command_packages=(build-essential pkg-config)
window_packages=(libwebkit2gtk-4.1-dev libayatana-appindicator3-dev librsvg2-dev)
test_packages=(
  postgresql mariadb-server pgbouncer openssh-server openssh-client openssl python3-pip
  gnome-keyring dbus libglib2.0-bin xvfb xauth xdotool webkit2gtk-driver fonts-noto-cjk fonts-inter
)

as_root() {
  if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

is_installed() {
  [ "$(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null)" = installed ]
}

# Installs those of the given packages that are missing. Other systems are left to their owners.
install_packages() {
  command -v apt-get >/dev/null || return 0
  local package missing=()
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing ${missing[*]}" >&2
  as_root bash scripts/apt-install "${missing[@]}"
}

# Debian has no package of it. TABLEKEEP_DUCKDB chooses another version to test.
install_duckdb() {
  [ -z "${TABLEKEEP_DUCKDB:-}" ] || return 0
  local version=2.0.1
  local folder=$PWD/target/duckdb-$version
  export TABLEKEEP_DUCKDB=$folder/duckdb_cli/duckdb
  [ -x "$TABLEKEEP_DUCKDB" ] || python3 -m pip install --quiet --no-deps --target "$folder" duckdb-cli==$version
}

install_node_modules() {
  [ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --include=dev --no-audit --no-fund
}
