# Sourced by `launch` while there is no finished environment. Returns only once there is one.
# Hooks are answered in shell, since a Python may be missing or slow to find.

RETRY_MINUTES=5

# A host started from a desktop icon has a short PATH, or none.
PATH=${PATH:+$PATH:}$HOME/.local/bin:/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin
export PATH
root=$(CDPATH='' cd -- "$root" && pwd)
data=$CLAUDE_PLUGIN_DATA
failed=$data/install-failed
log=$data/install.log
told=$data/install-failed.told
no_python="no Python 3.11 or later was found (install one, or name it in MEMROUTE_PYTHON)"

is_off() {
    case $MEMROUTE_OFF in '' | 0 | [Ff][Aa][Ll][Ss][Ee] | [Nn][Oo]) return 1 ;; esac
}

has_data_folder() {
    mkdir -p "$data" 2>/dev/null && [ -w "$data" ]
}

is_recent() {
    "$1" -I -S -c 'import sys; sys.exit(sys.version_info < (3, 11))' </dev/null >/dev/null 2>&1
}

# Run from /, so that a project's .python-version or uv.toml has no say.
find_python() (
    cd / || exit
    if [ -n "$MEMROUTE_PYTHON" ]; then
        set -- "$MEMROUTE_PYTHON"
    else
        set -- python3 python3.14 python3.13 python3.12 python3.11 /opt/homebrew/bin/python3 \
            /usr/local/bin/python3 /usr/bin/python3 python \
            "$(uv python find --system '>=3.11' 2>/dev/null </dev/null)"
    fi
    for candidate; do
        if is_recent "$candidate"; then
            # A version manager's shim could pick another Python in another folder.
            exec "$candidate" -I -c 'import sys; print(sys.executable)' </dev/null
        fi
    done
    exit 1
)

install() {
    has_data_folder || return
    if python=$(find_python); then
        "$python" -I "$root/hooks/install.py" "$environment" </dev/null
    else
        echo "$no_python" | tee "$log" >"$failed"
        return 1
    fi
}

install_in_background() {
    has_data_folder || return
    [ -z "$(find "$failed" -mmin "-$RETRY_MINUTES" 2>/dev/null)" ] || return
    detach=$(command -v setsid || echo nohup)
    "$detach" "$root/hooks/launch" --install </dev/null >/dev/null 2>&1 &
}

state() {
    if ! has_data_folder; then
        printf %s "memroute can't install its dependencies: $data can't be written."
    elif cause=$(cat "$failed" 2>/dev/null); then
        printf %s "memroute couldn't install its dependencies: $cause. It tries again every" \
            " $RETRY_MINUTES minutes; to try now, ask Claude to run \`memroute doctor\`. Log: $log"
    else
        printf %s "memroute is installing its dependencies in the background, which usually takes" \
            " under a minute. Memory comes on by itself when that is done."
    fi
}

json() {
    printf '"%s"' "$(printf %s "$1" | tr '\001-\037' ' ' | sed 's/[\\"]/\\&/g')"
}

answer_hook() {
    case $1 in
    SessionStart)
        context="memroute was not installed yet when this session started, so no memory has been"
        context="$context loaded. Once the memory_load tool is there, it returns the brief."
        printf '{"systemMessage": %s, "hookSpecificOutput": %s}\n' "$(json "$(state)")" \
            "{\"hookEventName\": \"SessionStart\", \"additionalContext\": \"$context\"}"
        ;;
    UserPromptExpansion)
        if has_data_folder && python=$(find_python); then
            "$python" -I -B "$root/hooks/waiting.py" keep "$data" 2>/dev/null && return
        fi
        # Blocking shows the typed line again.
        printf '{"decision": "block", "reason": %s}\n' \
            "$(json "Not saved: send it again when memroute is ready. $(state)")"
        ;;
    UserPromptSubmit)
        # Whoever was told to wait for the install hears, once, that it failed.
        if [ -e "$failed" ] && [ ! -e "$told" ] && touch "$told" 2>/dev/null; then
            printf '{"systemMessage": %s}\n' "$(json "$(state)")"
        fi
        ;;
    esac
}

case $1 in
hook)
    if ! is_off; then
        answer_hook "$2"
        install_in_background # after the answer, since it also saves a line that was kept
    fi
    # Take the input without waiting for its end, so that the host never writes to a closed pipe.
    { cat <&3 >/dev/null 2>&1 & } 3<&0
    exit 0
    ;;
serve)
    is_off || install_in_background
    if python=$(find_python); then
        exec "$python" -I "$root/hooks/stand_in.py" "$environment"
    fi
    echo "memroute: $no_python" >&2
    exit 1
    ;;
*)
    is_ready || echo "memroute: installing dependencies into $environment ..." >&2
    if ! install; then
        printf '%s\n' "$(state)" >&2
        exit 1
    fi
    [ "$1" != --install ] || exit 0
    ;;
esac
