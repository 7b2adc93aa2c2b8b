using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Reflection;
using Picket;

// Usage: PROGRAM BUILT_FOLDER TESTS_FOLDER [NAME]
// Runs each public static method of each class whose name ends in Tests. No test framework is used, so that one program
// runs on both Mono and .NET with nothing to fetch.
static class Check
{
    public static string Built, Sources;

    static int Main(string[] arguments)
    {
        Built = arguments[0];
        Sources = arguments[1];
        int run = 0, failed = 0;
        foreach (Type suite in typeof(Check).Assembly.GetTypes().Where(type => type.Name.EndsWith("Tests"))
            .OrderBy(type => type.Name))
            foreach (MethodInfo test in suite.GetMethods(BindingFlags.Public | BindingFlags.Static))
            {
                string name = suite.Name + "." + test.Name;
                if (arguments.Length > 2 && !name.Contains(arguments[2])) continue;
                run++;
                try { test.Invoke(null, null); }
                catch (TargetInvocationException error)
                {
                    failed++;
                    Console.WriteLine($"FAILED {name}: {error.InnerException}");
                }
            }
        Console.WriteLine($"{run} tests, {failed} failed");
        return run > 0 && failed == 0 ? 0 : 1;
    }

    public static void That(bool holds, string what)
    {
        if (!holds) throw new Exception("not so: " + what);
    }

    public static void Equal<T>(T expected, T actual, string what = "")
    {
        if (!EqualityComparer<T>.Default.Equals(expected, actual))
            throw new Exception($"{what} expected <{expected}>, got <{actual}>");
    }

    public static void Story<T>(string expected, IEnumerable<T> actual) => Equal(expected, string.Join(", ", actual));

    public static void Near(Vec3 expected, Vec3 actual, float within = 0.15f) =>
        That((expected - actual).Length <= within, $"{actual} is at {expected}");

    public static T Throws<T>(Action action, string words = "") where T : Exception
    {
        try { action(); }
        catch (T error)
        {
            That(error.Message.Contains(words), $"'{error.Message}' says '{words}'");
            return error;
        }
        throw new Exception($"no {typeof(T).Name} was thrown");
    }

    public static void Run(this World world, double seconds)
    {
        for (int step = 0; step < Math.Round(seconds * 10); step++) world.Step(0.1);
    }

    public static World Define(this World world, string yaml)
    {
        using (AssetSet assets = AssetSet.Parse("picket: 1\n" + yaml)) world.SetAssets(assets);
        return world;
    }

    public static string[] OutputOf(string program, string argument = "")
    {
        var start = new ProcessStartInfo(Path.Combine(Built, program),
            $"\"{argument}\"")
        { RedirectStandardOutput = true, UseShellExecute = false };
        using (Process process = Process.Start(start))
        {
            string output = process.StandardOutput.ReadToEnd();
            process.WaitForExit();
            Equal(0, process.ExitCode, program);
            return output.TrimEnd().Split('\n');
        }
    }
}
