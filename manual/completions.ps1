Register-ArgumentCompleter -Native -CommandName etlcmp, etlcmp.exe -ScriptBlock {
  param($current, $line, $position)
  $table = @{
    # The table goes here.
  }
  $before = @($line.CommandElements | Where-Object { $_.Extent.EndOffset -lt $position } | ForEach-Object { "$_" })
  $command = @($before | Where-Object { $table["$_ options"] }) + 'report' | Select-Object -First 1
  $words = $table["$command $($before[-1])"]
  if (-not $words -and $current -like '-*') { $words = $table["$command options"] }
  if (-not $words -and $before.Count -eq 1) { $words = $table['commands'] }
  if ($words) { $words -split ' ' | Where-Object { $_ -like "$current*" } }
}
