// Each script asks the command itself, so it never goes out of date. With no candidates, the shell offers files.

const bash = `_spokewise() {
  local candidate
  COMPREPLY=()
  while IFS= read -r candidate; do COMPREPLY+=("$candidate"); done \\
    < <(spokewise __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _spokewise spokewise
`;

const zsh = `#compdef spokewise
_spokewise() {
  local -a candidates
  candidates=(\${(f)"$(spokewise __complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( \${#candidates} )); then compadd -a candidates; else _files; fi
}
if [[ $funcstack[1] == _spokewise ]]; then _spokewise; else compdef _spokewise spokewise; fi
`;

const fish = `function __spokewise_candidates
  set -l words (commandline -opc)
  set -e words[1]
  set -l current (commandline -ct)
  set -l candidates (spokewise __complete -- $words "$current" 2>/dev/null)
  if set -q candidates[1]
    printf '%s\\n' $candidates
  else
    __fish_complete_path "$current"
  end
end
complete -c spokewise -f -a '(__spokewise_candidates)'
`;

export const SCRIPTS: Record<"bash" | "zsh" | "fish", string> = { bash, zsh, fish };
