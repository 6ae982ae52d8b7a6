<#
.SYNOPSIS
Installs, upgrades or removes subrief on Windows, and registers it with Claude Code for all projects.

.DESCRIPTION
SUBRIEF_BASE_URL names a mirror or a folder that holds SHA256SUMS and the archives.
Run from a release's folder, the script installs the archive beside it.

.PARAMETER HostName
Register with that host instead: claude, codex, opencode or copilot.
.PARAMETER Project
Register for the project in this folder instead.
.PARAMETER NoRegister
Leave the host's settings alone.
.PARAMETER Dir
Put the executable there. The default is .local\bin in your home folder.
.PARAMETER Version
Install that version instead of the newest.
.PARAMETER Uninstall
Remove the hooks and the executable. Config and saved reports stay.

.EXAMPLE
irm <url>/install.ps1 | iex
.EXAMPLE
& ([scriptblock]::Create((irm <url>/install.ps1))) -NoRegister
#>

# Keep to ASCII and to Windows PowerShell 5.1, which every Windows has.
param(
  [string]$HostName = 'claude',
  [switch]$Project,
  [switch]$NoRegister,
  [string]$Dir = '',
  [string]$Version = '',
  [switch]$Uninstall
)

# All the work is in one block: a download that is cut off runs nothing, and `iex` leaves no function or preference
# behind in the user's session. A failure throws, since `exit` would close that session.
& {
  # Stamped by `npm run release`.
  $ReleaseUrl = ''

  $ErrorActionPreference = 'Stop'
  # The progress bar slows a download many times over in Windows PowerShell.
  $ProgressPreference = 'SilentlyContinue'

  function Stop-Installer([string]$Reason) { throw "subrief installer: $Reason" }

  function Get-Setting([string]$Name, [string]$Default) {
    $value = [Environment]::GetEnvironmentVariable($Name)
    if ($value) { $value } else { $Default }
  }

  $userHome = Get-Setting USERPROFILE $HOME
  # The hosts that subrief supports, each with its title and its config folder.
  $hosts = [ordered]@{
    claude   = @{ Title = 'Claude Code'; Folder = Get-Setting CLAUDE_CONFIG_DIR "$userHome/.claude" }
    codex    = @{ Title = 'Codex CLI'; Folder = Get-Setting CODEX_HOME "$userHome/.codex" }
    opencode = @{ Title = 'OpenCode'; Folder = "$(Get-Setting XDG_CONFIG_HOME "$userHome/.config")/opencode" }
    copilot  = @{ Title = 'Copilot CLI'; Folder = Get-Setting COPILOT_HOME "$userHome/.copilot" }
  }
  $HostName = $HostName.ToLowerInvariant()
  if (-not $hosts.Contains($HostName)) { Stop-Installer "-HostName must be one of $($hosts.Keys), not $HostName." }
  $Version = $Version -replace '^v'
  if (-not $Dir) { $Dir = "$userHome/.local/bin" }
  $Dir = [IO.Path]::GetFullPath($ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($Dir))
  $binary = [IO.Path]::Combine($Dir, 'subrief.exe')
  $scope = if ($Project) { '--project' } else { '--global' }

  # Runs an executable, and returns its lines of output. $LASTEXITCODE says whether it worked.
  function Invoke-Subrief([string]$Path, [string[]]$Arguments) {
    # These would turn the executable into another program.
    $saved = $env:BUN_OPTIONS, $env:BUN_BE_BUN
    $env:BUN_OPTIONS = $env:BUN_BE_BUN = $null
    # Windows PowerShell can take a line on stderr for a failure.
    $ErrorActionPreference = 'Continue'
    $global:LASTEXITCODE = 1
    try { & $Path @Arguments } finally { $env:BUN_OPTIONS, $env:BUN_BE_BUN = $saved }
  }

  # Returns the hash and the name of the Windows archive that a SHA256SUMS file lists, or nothing.
  function Find-Archive([string]$Sums) {
    $wanted = if ($Version) { [regex]::Escape($Version) } else { '[\w.+-]+' }
    foreach ($line in [IO.File]::ReadAllLines($Sums)) {
      if ($line -match "^([0-9a-f]{64}) [ *](subrief-$wanted-windows-x64\.zip)$") {
        return @{ Hash = $Matches[1]; Name = $Matches[2] }
      }
    }
  }

  # Returns the folder or the address that holds SHA256SUMS and the archive.
  function Find-Release {
    $base = $env:SUBRIEF_BASE_URL
    if (-not $base -and $PSScriptRoot -and [IO.File]::Exists("$PSScriptRoot/SHA256SUMS")) {
      $beside = Find-Archive "$PSScriptRoot/SHA256SUMS"
      if (-not $ReleaseUrl -or ($beside -and [IO.File]::Exists("$PSScriptRoot/$($beside.Name)"))) { return $PSScriptRoot }
    }
    if (-not $base) { $base = $ReleaseUrl }
    if (-not $base) { Stop-Installer "this copy has no download address. Set SUBRIEF_BASE_URL, or run it from a release's folder." }
    $base = $base.TrimEnd('/')
    # A repository's releases page has a folder per version. As in build/base-url.ts.
    if ($base -notmatch '^https?://[^/]+/[^/]+/[^/]+/releases$') { return $base }
    if ($Version) { "$base/download/v$Version" } else { "$base/latest/download" }
  }

  function Copy-Download([string]$From, [string]$To) {
    try {
      if ($From -match '^https?://') {
        # The bytes are written here, since -OutFile reads brackets in a path as a pattern.
        [IO.File]::WriteAllBytes($To, (Invoke-WebRequest -UseBasicParsing -Uri $From).RawContentStream.ToArray())
      } elseif ($From -match '^file://') {
        [IO.File]::Copy(([uri]$From).LocalPath, $To)
      } else {
        Copy-Item -LiteralPath $From -Destination $To
      }
    } catch {
      Stop-Installer "could not download ${From}: $($_.Exception.Message)"
    }
  }

  # Downloads the archive into the stage, checks its hash, and returns the path of the unpacked executable.
  function Get-Executable([string]$Stage) {
    $base = Find-Release
    Copy-Download "$base/SHA256SUMS" "$Stage/SHA256SUMS"
    $archive = Find-Archive "$Stage/SHA256SUMS"
    if (-not $archive) { Stop-Installer "$base/SHA256SUMS lists no archive of $("subrief $Version".Trim()) for windows-x64." }

    Write-Host "Fetching $base/$($archive.Name)"
    Copy-Download "$base/$($archive.Name)" "$Stage/archive.zip"
    $digest = [Security.Cryptography.SHA256]::Create().ComputeHash([IO.File]::ReadAllBytes("$Stage/archive.zip"))
    $actual = -join ($digest | ForEach-Object { $_.ToString('x2') })
    if ($actual -ne $archive.Hash) {
      Stop-Installer "the checksum of $($archive.Name) is $actual, not $($archive.Hash). The download is damaged; try again."
    }
    Add-Type -AssemblyName System.IO.Compression.FileSystem
    [IO.Compression.ZipFile]::ExtractToDirectory("$Stage/archive.zip", "$Stage/unpacked")
    [IO.Path]::Combine($Stage, 'unpacked', 'subrief.exe')
  }

  # Runs the new executable once, and returns the version that it says.
  function Test-Executable([string]$Path) {
    try { $answer = "$(Invoke-Subrief $Path '--version')" } catch { $answer = $_.Exception.Message }
    if ($LASTEXITCODE -ne 0 -or $answer -notmatch '\d\S*') {
      Stop-Installer "the new executable does not run on this machine: $answer"
    }
    if ($Version -and $Matches[0] -ne $Version) { Stop-Installer "this source is version $($Matches[0]), not $Version." }
    $Matches[0]
  }

  # Replaces the executable and registers it. The previous one is put back if either step fails.
  function Set-Executable([string]$New, [string]$Stage) {
    # Windows lets a running program be renamed, but not overwritten.
    $previous = "$Stage/previous.exe"
    if ([IO.File]::Exists($binary)) { [IO.File]::Move($binary, $previous) }
    $isDone = $false
    try {
      [IO.File]::Move($New, $binary)
      if (-not $NoRegister) {
        if ($Project) { Write-Host "Registering the hooks for the project in $PWD." }
        else { Write-Host 'Registering the hooks globally, for all your projects (-Project or -NoRegister changes that).' }
        Invoke-Subrief $binary 'install', $scope, '--yes', '--host', $HostName | Write-Host
        if ($LASTEXITCODE -ne 0) {
          Stop-Installer 'the hooks could not be registered. Fix what is named above and run this again, or use -NoRegister.'
        }
      }
      $isDone = $true
    } finally {
      if (-not $isDone) {
        if ([IO.File]::Exists($binary)) { [IO.File]::Move($binary, $New) }
        if ([IO.File]::Exists($previous)) {
          [IO.File]::Move($previous, $binary)
          Write-Host "The previous $binary is back in place."
        }
      }
    }
  }

  # Deletes the stages of this run and of earlier ones. One that holds a running program stays until the next run.
  function Clear-Stages {
    foreach ($stage in [IO.Directory]::GetDirectories($Dir, '.subrief-install.*')) {
      try { [IO.Directory]::Delete($stage, $true) } catch { Write-Verbose "$stage stays: $_" }
    }
  }

  # The stage is inside the install folder, so that a move from there is a rename.
  function New-Stage {
    try {
      [IO.Directory]::CreateDirectory("$Dir/.subrief-install.$([guid]::NewGuid().ToString('N').Substring(0, 8))").FullName
    } catch {
      Stop-Installer "cannot write to $Dir. Choose a folder of your own with -Dir."
    }
  }

  # Lists the hosts besides the chosen one whose config folder exists, or whose program is on PATH.
  function Get-OtherHosts {
    $hosts.Keys | Where-Object {
      $_ -ne $HostName -and ([IO.Directory]::Exists($hosts[$_].Folder) -or (Get-Command $_ -ErrorAction Ignore))
    }
  }

  function Format-Quoted([string]$Text) { "'$($Text -replace "['\u2018\u2019]", '$0$0')'" }

  function Format-HostFlag([string]$Name) { if ($Name -ne 'claude') { " --host $Name" } }

  function Show-NextSteps([string]$Installed) {
    Write-Host "`nInstalled subrief $Installed at $binary."
    $found = Get-Command subrief.exe -ErrorAction Ignore | Select-Object -First 1
    $command = 'subrief'
    if (-not $found -or $found.Source -ne $binary) {
      $command = "& $(Format-Quoted $binary)"
      if (($env:PATH -split [IO.Path]::PathSeparator) -contains $Dir) {
        Write-Warning "$($found.Source) comes first on your PATH. Remove it to use the new one."
      } else {
        Write-Warning "$Dir is not on your PATH. To add it, search Settings for `"Edit environment variables for your account`"."
      }
    }
    foreach ($other in Get-OtherHosts) {
      Write-Host "Also found $($hosts[$other].Title), and left it as it is. To register there: $command install $scope$(Format-HostFlag $other)"
    }
    if ($NoRegister) {
      Write-Host "The hooks were left as they are. To register them:`n  $command install$(Format-HostFlag $HostName)"
    } else {
      Write-Host "Next, start a new $($hosts[$HostName].Title) session. To check the set-up, and to see what it does:"
      Write-Host "  $command doctor$(Format-HostFlag $HostName)`n  $command demo"
    }
  }

  function Install-Subrief {
    if ([IO.Directory]::Exists($binary)) { Stop-Installer "$binary is a folder. Move it away, or choose another place with -Dir." }
    $stage = New-Stage
    try {
      $new = Get-Executable $stage
      $installed = Test-Executable $new
      Set-Executable $new $stage
    } finally {
      Clear-Stages
    }
    Show-NextSteps $installed
  }

  # Removes one host's hooks. Advice to run `purge` is left out, since the executable is about to go.
  function Unregister-Hooks([string]$Name, [string[]]$Scopes) {
    Invoke-Subrief $binary (@('uninstall') + $Scopes + @('--yes', '--host', $Name)) |
      Where-Object { $_ -notmatch '\Wpurge\W' } | Write-Host
    if ($LASTEXITCODE -ne 0) {
      Stop-Installer "the hooks could not be removed, so $binary stays. Fix what is named above, or use -NoRegister."
    }
  }

  function Uninstall-Subrief {
    if (-not [IO.File]::Exists($binary)) {
      Write-Host "There is no $binary. If subrief is in another folder, name it with -Dir."
      return
    }
    if (-not $NoRegister) {
      # The global hooks of every host go in either case, since they name this executable.
      Unregister-Hooks $HostName ('--global', $scope | Select-Object -Unique)
      foreach ($other in Get-OtherHosts) { Unregister-Hooks $other '--global' }
    }
    # It is moved before it is deleted, which works even while a hook runs.
    [IO.File]::Move($binary, "$(New-Stage)/previous.exe")
    Clear-Stages
    Write-Host "Removed $binary. Config and saved reports were kept."
    foreach ($known in $hosts.Values) {
      $config = [IO.Path]::GetFullPath("$($known.Folder)/subrief.json")
      if ([IO.File]::Exists($config)) { Write-Host "Delete $config if you no longer want it." }
    }
  }

  if ($Uninstall) { Uninstall-Subrief } else { Install-Subrief }
}
